#pragma once

#include <atomic>

#include "runtime/base/spin_lock.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

// A lock that the thread which keeps taking it gets without a locked instruction, which would wait
// for that thread's stores to a peer's memory. Any other thread first revokes the bias, for a few
// microseconds. A thread holds at most one at a time.
class BiasedLock {
 public:
  class Guard {
   public:
    explicit Guard(BiasedLock& lock) : thread_(this_thread_slot()) {
      if (!lock.enter_biased(thread_)) [[unlikely]] {
        lock.enter_shared(thread_);
        shared_ = &lock.shared_;
      }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      thread_.release_lock();
      if (shared_ != nullptr) [[unlikely]]
        shared_->unlock();
    }

   private:
    ThreadSlot& thread_;
    SpinLock* shared_ = nullptr;
  };

  // Takes the lock only if it is biased towards this thread.
  class OwnerGuard {
   public:
    OwnerGuard(BiasedLock& lock, ThreadSlot& thread)
        : thread_(thread), held_(lock.enter_biased(thread)) {}
    OwnerGuard(const OwnerGuard&) = delete;
    OwnerGuard& operator=(const OwnerGuard&) = delete;
    [[gnu::always_inline]] ~OwnerGuard() { thread_.release_lock(); }

    explicit operator bool() const { return held_; }

   private:
    ThreadSlot& thread_;
    bool held_;
  };

 private:
  // There is a bias only where `heavy_fence` pairs with a compiler's fence.
  bool enter_biased(ThreadSlot& thread) {
    thread.held_lock.store(this, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return owner_.load(std::memory_order_acquire) == &thread;
  }
  void enter_shared(ThreadSlot& thread);

  std::atomic<ThreadSlot*> owner_{nullptr};
  SpinLock shared_;
  unsigned streak_ = 0;
  ThreadSlot* last_holder_ = nullptr;
};

}  // namespace gasket
