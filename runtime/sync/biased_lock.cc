#include "runtime/sync/biased_lock.h"

namespace gasket {

void BiasedLock::enter_shared(ThreadSlot& thread) {
  // Long enough that threads which really share the lock seldom pay for a revocation.
  constexpr unsigned kStreakForBias = 512;

  thread.held_lock.store(nullptr, std::memory_order_release);
  shared_.lock();
  if (const ThreadSlot* owner = owner_.load(std::memory_order_relaxed); owner != nullptr) {
    owner_.store(nullptr, std::memory_order_relaxed);
    heavy_fence();
    spin_until([&] { return owner->held_lock.load(std::memory_order_acquire) != this; });
  }
  thread.held_lock.store(this, std::memory_order_relaxed);
  light_fence();

  streak_ = last_holder_ == &thread ? streak_ + 1 : 0;
  last_holder_ = &thread;
  if (streak_ == kStreakForBias && heavy_fence_is_quick())
    owner_.store(&thread, std::memory_order_relaxed);
}

}  // namespace gasket
