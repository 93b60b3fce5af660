#pragma once

#include <ctime>

#include "runtime/base/deadline.h"

namespace gasket {

inline timespec to_timespec(Clock::duration duration) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {seconds.count(), std::chrono::nanoseconds(duration - seconds).count()};
}

}  // namespace gasket
