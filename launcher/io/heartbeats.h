// How often a connection shows that it lives, and when it is given up, for a failure timeout.
#pragma once

#include "runtime/base/deadline.h"

namespace gasket::launch {

constexpr Clock::duration heartbeat_interval(std::chrono::seconds timeout) {
  return Clock::duration(timeout) / 8;
}

// An outage shorter than `timeout` must not reach it. TCP doubles the pause between
// retransmissions, so it may come back only after twice the outage.
constexpr std::chrono::seconds silence_limit(std::chrono::seconds timeout) {
  return 2 * timeout + std::chrono::ceil<std::chrono::seconds>(heartbeat_interval(timeout));
}

}  // namespace gasket::launch
