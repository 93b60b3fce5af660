#pragma once

#include "runtime/base/deadline.h"

namespace gasket {

// A clock that stands still while this process is stopped or frozen, for timing another's silence.
// No kernel clock does that, so a long gap between two readings is taken for a suspension: whoever
// waits by this clock reads it at least once in each kTick.
class RunningClock {
 public:
  static constexpr Clock::duration kTick = std::chrono::milliseconds(200);

  Clock::time_point now() {
    const Clock::time_point reading = Clock::now();
    now_ += std::min(reading - last_reading_, 2 * kTick);
    last_reading_ = reading;
    return now_;
  }

 private:
  Clock::time_point last_reading_ = Clock::now();
  Clock::time_point now_ = last_reading_;
};

}  // namespace gasket
