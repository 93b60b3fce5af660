#pragma once

#include <sched.h>

#include <atomic>
#include <cstddef>

namespace gasket {

// Two lines, because CPUs fetch them in pairs.
inline constexpr std::size_t kCacheSeparation = 128;

inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Waits for another thread to leave a short section, which it may have been preempted in.
template <typename Condition>
void spin_until(Condition holds) {
  for (unsigned spins = 0; !holds(); ++spins) {
    if (spins < 64) {
      cpu_relax();
    } else {
      ::sched_yield();
    }
  }
}

class SpinLock {
 public:
  bool try_lock() {
    return !held_.load(std::memory_order_relaxed) &&
           !held_.exchange(true, std::memory_order_acquire);
  }
  void lock() {
    spin_until([this] { return try_lock(); });
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace gasket
