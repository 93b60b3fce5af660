#include "runtime/sync/thread_slot.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

namespace gasket {
namespace {

// Slots are reused but never freed, since a lock may stay biased towards a thread that has ended.
constinit std::atomic<ThreadSlot*> all_slots{nullptr};

// Hundreds of times as long as a full store buffer takes when every store misses the caches.
constexpr std::chrono::milliseconds kStoreBufferDrainTime{2};
constinit std::atomic<bool> membarrier_is_denied{false};

bool membarrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0) == 0; }

ThreadSlot& take_free_slot() {
  for (ThreadSlot* slot = all_slots; slot != nullptr; slot = slot->next) {
    if (!slot->taken.exchange(true)) return *slot;
  }
  auto* slot = new ThreadSlot;
  slot->next = all_slots;
  while (!all_slots.compare_exchange_weak(slot->next, slot)) {
  }
  return *slot;
}

template <typename Visit>
void for_other_threads(Visit visit) {
  heavy_fence();
  for (const ThreadSlot* slot = all_slots; slot != nullptr; slot = slot->next) {
    if (slot != detail::own_slot) visit(*slot);
  }
}

}  // namespace

// At load time, because registering takes milliseconds once a process has several threads.
const bool detail::kHasMembarrier = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);

ThreadSlot& detail::claim_slot() {
  // A key's destructor runs after those of thread_local objects, which may still call the library.
  static const pthread_key_t key = [] {
    pthread_key_t made;
    ::pthread_key_create(&made, [](void* slot) {
      own_slot = nullptr;
      static_cast<ThreadSlot*>(slot)->taken = false;
    });
    return made;
  }();
  own_slot = &take_free_slot();
  ::pthread_setspecific(key, own_slot);
  return *own_slot;
}

void heavy_fence() {
  if (detail::kHasMembarrier && membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!detail::kHasMembarrier) return;
  // A seccomp filter has come since loading, and other threads count on the call. Without it, their
  // stores must be given the time to become visible by themselves.
  membarrier_is_denied = true;
  std::this_thread::sleep_for(kStoreBufferDrainTime);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

bool heavy_fence_is_quick() { return detail::kHasMembarrier && !membarrier_is_denied; }

void wait_for_readers() {
  for_other_threads([](const ThreadSlot& slot) {
    const std::uint32_t sections = slot.read_sections;
    spin_until([&] {
      return !ThreadSlot::is_inside(sections) ||
             slot.read_sections / ThreadSlot::kOneExit != sections / ThreadSlot::kOneExit;
    });
    const std::uint32_t releases = slot.lock_releases;
    spin_until([&] { return slot.held_lock == nullptr || slot.lock_releases != releases; });
  });
}

bool wait_for_callers(const Deadline& deadline) {
  bool all_left = true;
  for_other_threads([&](const ThreadSlot& slot) {
    bool left = false;
    spin_until([&] { return (left = slot.calls == 0) || deadline.passed(); });
    all_left &= left;
  });
  return all_left;
}

}  // namespace gasket
