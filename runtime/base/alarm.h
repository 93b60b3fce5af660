#pragma once

#include <sys/timerfd.h>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/timespec.h"

namespace gasket {

// A descriptor that is readable from the time last set on.
class Alarm {
 public:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  Alarm()
      : timer_(checked(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "cannot make a timer")) {}

  void set(Clock::time_point time) {
    itimerspec setting{};
    if (time != kNever) setting.it_value = to_timespec(time.time_since_epoch());
    ::timerfd_settime(get(), TFD_TIMER_ABSTIME, &setting, nullptr);
  }
  int get() const { return timer_.get(); }

 private:
  FileDescriptor timer_;
};

}  // namespace gasket
