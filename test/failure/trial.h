// One job of the campaign, and the fault that is done to it.
#pragma once

#include <chrono>
#include <functional>

#include "test/conformance/harness/pattern.h"
#include "test/failure/job.h"
#include "test/failure/stage.h"

namespace gasket::test {

enum class Moment {
  before_init,
  in_startup,  // of gaspi_proc_init, or of the first segments and groups
  at_work,
};

struct Trial {
  // The seed picks the ranks, the victim and the times. Any four seeds in a row have each
  // combination of `early` and `lasts`.
  explicit Trial(std::uint64_t seed);

  // Runs the job, and returns what went wrong, if anything. Sets `has_hurt`.
  std::string run();

  Random random;
  const bool early;
  const bool lasts;
  JobPlan plan;
  int victim;
  Harm harm = Harm::none;
  Moment moment;
  std::chrono::microseconds delay;     // from the start of that moment
  std::chrono::microseconds duration;  // until `relieve`
  bool lasts_until_prepared = false;   // instead

  // Both get the victim's process.
  std::function<void(pid_t)> strike;
  std::function<void(pid_t)> relieve = [](pid_t) {};

  bool has_hurt = false;  // a call failed

 private:
  void direct(Stage& stage, const Process& job);
};

}  // namespace gasket::test
