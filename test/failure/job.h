// Starts the scenarios in ranks/ as jobs, on the transport that the environment names.
#pragma once

#include <optional>

#include "test/support/process.h"

namespace gasket::test {

struct JobPlan {
  int ranks;  // 0: one process without a launcher
  std::vector<std::string> scenario;
  std::optional<int> victim{};  // the rank that is not to pass
  bool victim_is_a_failure = true;
  std::map<std::string, std::string> environment{};
  std::vector<std::string> launcher_options{};
};

struct JobResult : Outcome {
  // Empty if the job ended in time, every rank but the victim passed, gaspi_run's verdict was right
  // and nothing is left behind. Otherwise what went wrong, with the job's output.
  std::string fault;
};

JobResult run_job(const JobPlan& plan);

// The lines of `output` that hold `part`.
std::vector<std::string> lines_with(const std::string& output, const std::string& part);

}  // namespace gasket::test
