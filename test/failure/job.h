// Starts the scenarios in ranks/ as jobs, on the transport that the environment names.
#pragma once

#include <optional>

#include "test/cluster/cluster.h"
#include "test/support/process.h"

namespace gasket::test {

// A sanitizer ends a process that is refused address space.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kCanLimitMemory = false;
#else
inline constexpr bool kCanLimitMemory = true;
#endif

struct JobPlan {
  int ranks;  // 0: one process without a launcher
  std::vector<std::string> scenario;
  std::optional<int> victim{};  // the rank that is not to pass
  bool victim_is_a_failure = true;
  std::map<std::string, std::string> environment{};
  std::vector<std::string> launcher_options{};
  std::vector<std::string> wrapper{};  // the command that starts each rank
  bool joining_may_fail = false;       // then a rank may say so and fail, and the job with it
  const Cluster* cluster = nullptr;    // where gaspi_run starts, if not here
  std::function<void(const Process&)> meanwhile{};  // runs beside the job
  std::chrono::seconds limit{120};                  // after that
};

struct JobResult : Outcome {
  // Empty if the job ended in time, every rank but the victim passed, gaspi_run's verdict was right
  // and nothing is left behind. Otherwise what went wrong, with the job's output.
  std::string fault;
};

JobResult run_job(const JobPlan& plan);

// GASPI_TRANSPORT, or what a job on one host takes without it.
std::string transport_under_test();

// The lines of `output` that hold `part`.
std::vector<std::string> lines_with(const std::string& output, const std::string& part);

}  // namespace gasket::test
