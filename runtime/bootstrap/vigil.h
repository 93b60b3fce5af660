#pragma once

#include <functional>

#include "runtime/base/rank.h"
#include "runtime/base/running_clock.h"
#include "runtime/plugin/component.h"

namespace gasket::launch {

// The wait for the other ranks, under a launcher that does not tell when one ends without having
// joined. It looks for itself now and then, and after a long time says what it is waiting for.
class Vigil {
 public:
  using Wait = std::function<bool(const Deadline&)>;

  Vigil(Services& services, Rank rank, std::function<bool()> finds_an_ended_rank);

  // Returns whether `wait` succeeded by the deadline. Throws Error if it never will.
  bool keep(const Deadline& deadline, const Wait& wait);

 private:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  void look();

  Services& services_;
  const std::function<bool()> finds_an_ended_rank_;
  const std::chrono::seconds failure_timeout_;
  bool all_have_come_ = false;
  std::chrono::milliseconds pause_;
  Clock::time_point next_look_;
  RunningClock running_clock_;  // for the next two
  Clock::time_point warning_due_ = kNever;
  Clock::time_point failure_due_ = kNever;
};

}  // namespace gasket::launch
