#include "layers/tagaspi/poller.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layers/tagaspi/failures.h"
#include "runtime/base/blocked_signals.h"
#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::tagaspi {
namespace {

using namespace std::chrono_literals;

// For this long after the last event the poller does not sleep, if it has a core to itself.
constexpr auto kAlertTime = 2ms;
// A yield that takes this long has let another thread compute. Sleeping is then better, since the
// kernel prefers a thread that wakes to one that has yielded.
constexpr auto kSlowYield = 200us;
// It then tries again after a time that grows with each slow yield, and shrinks with quick ones.
constexpr Clock::duration kShortestRetreat = 1ms;
constexpr Clock::duration kLongestRetreat = 500ms;
// A sleep is a fraction of the time for which nothing has happened, between these bounds.
constexpr auto kShortestSleep = 50us;
constexpr auto kLongestSleep = 2ms;
constexpr int kQuietPerSleep = 128;

// Both are only hints, so a kernel that refuses or ignores them does no harm.
void ask_for_prompt_wakeups() {
  ::prctl(PR_SET_TIMERSLACK, 1000);  // the default of 50 µs would double the shortest sleep

  // Since Linux 6.12 a thread with a shorter time slice preempts a busy one when it wakes.
  struct {  // sched_attr, which glibc does not declare
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_ns, deadline, period;
  } scheduling{};
  if (::syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0) return;
  scheduling.slice_ns = 100'000;
  ::syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace

PollingPeriod polling_period_from_environment() {
  constexpr unsigned kLongestPeriod = 1'000'000;
  for (const char* name : {"TAGASPI_POLLING_PERIOD", "TAGASPI_POLLING_FREQUENCY"}) {
    const std::string value(trim(variable(name)));
    if (value.empty()) continue;
    const auto period = whole_number(value);
    if (!period || *period > kLongestPeriod) {
      throw Error(Status::bad_environment,
                  text("{} is '{}', but must be a number of microseconds from 0 to {}", name, value,
                       kLongestPeriod));
    }
    return std::chrono::microseconds(*period);
  }
  return std::nullopt;
}

Poller::Poller(PollingPeriod period, std::function<Found()> poll)
    : period_(period), poll_(std::move(poll)) {
  const BlockedSignals blocked;
  thread_ = std::thread([this] { run(); });
  ::pthread_setname_np(thread_.native_handle(), "tagaspi");
}

void Poller::stop() {
  stopping_ = true;
  wake();
  if (thread_.joinable()) thread_.join();
}

void Poller::wake() {
  if (woken_.exchange(true) || !dozing_) return;
  {
    // Once the lock is free, the poller has either seen the flag or is waiting.
    const std::lock_guard lock(mutex_);
  }
  alarm_.notify_one();
}

void Poller::run() {
  ask_for_prompt_wakeups();
  Clock::time_point last_event;
  for (;;) {
    const bool woken = woken_.exchange(false);
    if (stopping_) return;
    Found found = Found::no_change;
    try {
      found = poll_();
    } catch (const std::exception& error) {
      report(error.what());
    }
    const auto now = Clock::now();
    if (woken || found == Found::completions) last_event = now;
    if (found == Found::completions || stay_alert(now, now - last_event)) continue;
    if (found == Found::nothing_pending) {
      doze(std::nullopt);
    } else {
      pause(now - last_event);
    }
  }
}

bool Poller::stay_alert(Clock::time_point now, Clock::duration quiet) {
  if (period_ || quiet >= kAlertTime || now < retreat_end_) return false;
  std::this_thread::yield();
  const auto away = Clock::now() - now;
  if (away < kSlowYield) {
    retreat_ -= std::min(retreat_, away);
  } else {
    retreat_ = std::clamp(4 * retreat_, kShortestRetreat, kLongestRetreat);
    retreat_end_ = now + away + retreat_;
  }
  return true;
}

void Poller::pause(Clock::duration quiet) {
  if (period_ == 0us) return std::this_thread::yield();
  if (period_) return std::this_thread::sleep_for(*period_);

  if (quiet / kQuietPerSleep <= kShortestSleep) {
    std::this_thread::sleep_for(kShortestSleep);  // too short to be worth a poster's system call
  } else {
    doze(std::min<Clock::duration>(quiet / kQuietPerSleep, kLongestSleep));
  }
}

void Poller::doze(std::optional<Clock::duration> limit) {
  std::unique_lock lock(mutex_);
  dozing_ = true;
  const auto is_woken = [this] { return woken_.load(); };
  if (limit) {
    alarm_.wait_for(lock, *limit, is_woken);
  } else {
    alarm_.wait(lock, is_woken);
  }
  dozing_ = false;
}

}  // namespace gasket::tagaspi
