#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/base/deadline.h"

namespace gasket::tagaspi {

// Unset: the poller sets its own pace.
using PollingPeriod = std::optional<std::chrono::microseconds>;

// Throws if the variable holds no such number.
PollingPeriod polling_period_from_environment();

// The thread that looks for completions. It sleeps for as long as nothing is pending.
class Poller {
 public:
  enum class Found { nothing_pending, no_change, completions };

  Poller(PollingPeriod period, std::function<Found()> poll);
  ~Poller() { stop(); }

  // Says that there is something new to poll for.
  void wake();
  void stop();

 private:
  void run();
  bool stay_alert(Clock::time_point now, Clock::duration quiet);
  void pause(Clock::duration quiet);
  void doze(std::optional<Clock::duration> limit);

  const PollingPeriod period_;
  const std::function<Found()> poll_;
  Clock::duration retreat_{};
  Clock::time_point retreat_end_;
  std::atomic<bool> woken_{false};
  std::atomic<bool> dozing_{false};
  std::atomic<bool> stopping_{false};
  std::mutex mutex_;
  std::condition_variable alarm_;
  std::thread thread_;
};

}  // namespace gasket::tagaspi
