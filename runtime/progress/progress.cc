#include "runtime/progress/progress.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "runtime/base/timespec.h"

namespace gasket {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kSpinTime = 20us;

// A sleep is a fraction of the wait so far, which bounds what it adds to that wait. A rank with a
// core to itself can afford to look more often.
struct Patience {
  Clock::duration yield_time;
  int sleep_divisor;
};
constexpr Patience kOnOwnCore{20ms, 64};
constexpr Patience kOnSharedCore{2ms, 16};
constexpr Clock::duration kShortestSleep = 5us;
constexpr Clock::duration kLongestDataSleep = 2ms;
constexpr Clock::duration kLongestControlSleep = 50ms;

[[noreturn]] void sleep_until_exit() {
  this_thread_slot().calls = 0;
  for (;;) ::pause();
}

}  // namespace

Found Progress::drain() {
  constexpr int kMaxRounds = 256;
  Found most = Found::nothing;
  for (int round = 0; round < kMaxRounds; ++round) {
    const Found found = run_sources();
    if (found == Found::nothing) break;
    most = std::max(most, found);
  }
  return most;
}

void Progress::wake_waiters() {
  ++activity_;
  if (sleepers_ != 0) ::syscall(SYS_futex, &activity_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Progress::enter(Phase phase) {
  phase_ = phase;
  wake_waiters();
}

// Beside a process that never waits, a yield gives away a whole time slice, whereas a sleeper gets
// the core back as soon as it wakes. One slow yield means little, so the pause in yielding grows
// with each, and shrinks with the quick ones.
void Progress::yield(Clock::time_point now) {
  constexpr Clock::duration kLostSlice = 1ms;
  constexpr Clock::duration kLongestPause = 250ms;
  ::sched_yield();
  const Clock::time_point back = Clock::now();
  const Clock::duration pause = yield_pause_.load(std::memory_order_relaxed);
  if (back - now > kLostSlice) {
    no_yield_until_ = back + pause;
    yield_pause_.store(std::clamp(pause * 2, kLostSlice, kLongestPause), std::memory_order_relaxed);
  } else if (pause != Clock::duration::zero()) {
    yield_pause_.store(pause * 7 / 8, std::memory_order_relaxed);
  }
}

bool Progress::Waiter::pause_slowly() {
  if (progress_.phase_ == Phase::exiting) sleep_until_exit();
  if (progress_.phase_ == Phase::closing) return false;
  // What this poll brings may end the wait, so the caller checks before the core is given away.
  const bool has_news = progress_.poll();
  worked_ |= has_news;
  const bool crowded = progress_.crowding_ > 1;
  if (deadline_.is_test()) {
    if (crowded && !has_news) ::sched_yield();
    return false;
  }

  const Clock::time_point now = Clock::now();
  const Clock::duration remaining = deadline_.remaining(now);
  if (remaining == Clock::duration::zero()) return false;
  if (std::exchange(worked_, false)) idle_since_ = now;
  const Clock::duration idle = now - idle_since_;
  const Patience& patience = crowded ? kOnSharedCore : kOnOwnCore;
  const bool yields = crowded || idle >= kSpinTime;

  if (awaited_ == Awaited::control) {
    sleep(std::min(remaining, kLongestControlSleep));
  } else if (idle >= patience.yield_time || (yields && now < progress_.no_yield_until_.load())) {
    // Many ranks on a core must not use it up by waking.
    const auto longest = kLongestDataSleep * std::max(1, int(progress_.crowding_ / 8));
    const Clock::duration share = idle / patience.sleep_divisor;
    sleep(std::min(remaining, std::clamp(share, kShortestSleep, longest)));
  } else {
    if (std::exchange(sleeping_, false)) --progress_.sleepers_;
    if (!progress_.program_waits_.load(std::memory_order_relaxed)) progress_.program_waits_ = true;
    if (!yields) {
      spins_left_ = kSpinsPerClockReading;
    } else if (!has_news) {
      progress_.yield(now);
    }
  }
  return true;
}

// The first call only enlists, so that the caller checks once more and no wake-up is missed.
void Progress::Waiter::sleep(Clock::duration limit) {
  if (const auto& observer = progress_.long_wait_observer_; observer && deadline_.is_never()) {
    observer(Clock::now() - idle_since_, awaited_);
  }
  if (std::exchange(sleeping_, true)) {
    const timespec timeout = to_timespec(limit);
    ::syscall(SYS_futex, &progress_.activity_, FUTEX_WAIT_PRIVATE, seen_activity_, &timeout);
  } else {
    ++progress_.sleepers_;
  }
  seen_activity_ = progress_.activity_;
}

Status Progress::Waiter::give_up() const {
  return progress_.phase_ == Phase::closing ? Status::error : Status::timeout;
}

}  // namespace gasket
