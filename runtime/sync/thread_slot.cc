#include "runtime/sync/thread_slot.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gasket {
namespace {

// Slots are reused but never freed, since a lock may stay biased towards a thread that has ended.
constinit std::atomic<ThreadSlot*> all_slots{nullptr};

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

template <typename Condition>
void wait_for_other_threads(Condition is_outside) {
  heavy_fence();
  for (const ThreadSlot* slot = all_slots; slot != nullptr; slot = slot->next) {
    if (slot != detail::own_slot) spin_until([&] { return is_outside(*slot); });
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
  if (!detail::kHasMembarrier || !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
}

void wait_for_readers() {
  wait_for_other_threads(
      [](const ThreadSlot& slot) { return slot.read_sections == 0 && slot.held_lock == nullptr; });
}

bool wait_for_callers(const Deadline& deadline) {
  bool gave_up = false;
  wait_for_other_threads(
      [&](const ThreadSlot& slot) { return slot.calls == 0 || (gave_up = deadline.passed()); });
  return !gave_up;
}

}  // namespace gasket
