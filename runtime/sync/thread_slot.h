// What each thread is doing inside the library, published with plain stores. The rare thread that
// must know (to free memory, to take over a lock, to shut down) pays for the fence on behalf of
// all.
#pragma once

#include <atomic>

#include "runtime/base/deadline.h"
#include "runtime/base/inline.h"
#include "runtime/base/spin_lock.h"

namespace gasket {

struct alignas(kCacheSeparation) ThreadSlot {
  std::atomic<unsigned> calls{0};
  std::atomic<unsigned> read_sections{0};
  std::atomic<const void*> held_lock{nullptr};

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

template <std::atomic<unsigned> ThreadSlot::*kDepth>
class ThreadScope {
 public:
  explicit ThreadScope(ThreadSlot& thread = this_thread_slot())
      : depth_(thread.*kDepth), outer_(depth_.load(std::memory_order_relaxed)) {
    depth_.store(outer_ + 1, std::memory_order_relaxed);
    light_fence();
  }
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope() { depth_.store(outer_, std::memory_order_release); }

 private:
  std::atomic<unsigned>& depth_;
  unsigned outer_;
};

// Keeps the runtime alive.
using CallScope = ThreadScope<&ThreadSlot::calls>;

// Keeps segments and attachments alive. It must not wait for a peer. Holding a BiasedLock counts
// as one too.
using ReadSection = ThreadScope<&ThreadSlot::read_sections>;

// Returns once every read section that could have seen an unpublished pointer has ended.
void wait_for_readers();

// Likewise for the other threads' calls; false if one is still running at the deadline.
bool wait_for_callers(const Deadline& deadline);

}  // namespace gasket
