// What each thread is doing inside the library, published with plain stores. The rare thread that
// must know (to free memory, to take over a lock, to shut down) pays for the fence on behalf of
// all.
#pragma once

#include <atomic>

#include "runtime/base/deadline.h"
#include "runtime/base/spin_lock.h"

namespace gasket {

struct alignas(kCacheSeparation) ThreadSlot {
  // A scope's depth is the low half of its word. Ends of read sections are counted in the high
  // half, and those of locks beside them, so that an observer need not catch a busy thread between
  // two.
  static constexpr std::uint32_t kOneExit = 1 << 16;
  static bool is_inside(std::uint32_t scope) { return scope % kOneExit != 0; }

  void release_lock() {
    held_lock.store(nullptr, std::memory_order_release);
    lock_releases.store(lock_releases.load(std::memory_order_relaxed) + 1,
                        std::memory_order_release);
  }

  std::atomic<std::uint32_t> calls{0};
  std::atomic<std::uint32_t> read_sections{0};
  std::atomic<const void*> held_lock{nullptr};
  std::atomic<std::uint32_t> lock_releases{0};

  std::uint32_t notifications_taken = 0;

  std::atomic<bool> taken{true};
  ThreadSlot* next = nullptr;
};

namespace detail {
[[gnu::visibility("hidden")]] extern const bool kHasMembarrier;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadSlot* own_slot = nullptr;
[[gnu::cold]] ThreadSlot& claim_slot();
}  // namespace detail

inline ThreadSlot& this_thread_slot() {
  ThreadSlot* slot = detail::own_slot;
  return slot != nullptr ? *slot : detail::claim_slot();
}

// Together, these two act as a pair of sequentially consistent fences.
inline void light_fence() {
  if (detail::kHasMembarrier) [[likely]] {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
}
void heavy_fence();

// Whether `heavy_fence` takes microseconds, and pairs with a mere compiler's fence.
bool heavy_fence_is_quick();

template <std::atomic<std::uint32_t> ThreadSlot::* kDepth>
class ThreadScope {
 public:
  [[gnu::always_inline]] explicit ThreadScope(ThreadSlot& thread = this_thread_slot())
      : depth_(thread.*kDepth), outer_(depth_.load(std::memory_order_relaxed)) {
    depth_.store(outer_ + 1, std::memory_order_relaxed);
    light_fence();
  }
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  [[gnu::always_inline]] ~ThreadScope() {
    const bool counts_exit = kDepth == &ThreadSlot::read_sections && !ThreadSlot::is_inside(outer_);
    depth_.store(outer_ + (counts_exit ? ThreadSlot::kOneExit : 0), std::memory_order_release);
  }

 private:
  std::atomic<std::uint32_t>& depth_;
  std::uint32_t outer_;
};

// Keeps the runtime alive.
using CallScope = ThreadScope<&ThreadSlot::calls>;

// Whether this call was made from code of the program's that the library is running.
inline bool is_in_handler() { return this_thread_slot().calls > 1; }

// Keeps segments and attachments alive. It must not wait for a peer. Holding a BiasedLock counts
// as one too.
using ReadSection = ThreadScope<&ThreadSlot::read_sections>;

// Returns once every read section that could have seen an unpublished pointer has ended.
void wait_for_readers();

// Likewise for the other threads' calls; false if one is still running at the deadline.
bool wait_for_callers(const Deadline& deadline);

}  // namespace gasket
