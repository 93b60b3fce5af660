#pragma once

#include "launcher/agent/plan.h"
#include "launcher/job/roster.h"

namespace gasket::launch {

inline constexpr int kStatusTimedOut = 124;  // as timeout(1) has it

struct Supervision {
  FailurePolicy failures;
  std::optional<std::chrono::milliseconds> timeout;
  std::chrono::seconds kill_delay{30};  // from a signal or the timeout to SIGKILL
  bool passes_input = true;
  bool tag_output = false;
  bool report_hosts = false;
  bool debugging = false;  // Ctrl-C is meant for rank 0's debugger
};

// Runs a job to its end and returns gaspi_run's exit status. After a signal that ends the job, it
// ends the process by the same signal.
int supervise(Plan plan, Supervision supervision);

}  // namespace gasket::launch
