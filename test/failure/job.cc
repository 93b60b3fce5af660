#include "test/failure/job.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

std::string find_fault(const JobPlan& plan, const Outcome& outcome, const std::string& temporary) {
  if (outcome.timed_out) return "the job hangs";
  if (!lines_with(outcome.err, "FAILED").empty()) return "a rank's check failed";
  bool joining_failed = false;
  for (int rank = 0; rank < std::max(plan.ranks, 1); ++rank) {
    const auto says = [&](const char* what) {
      return !lines_with(outcome.out, text("rank {} {}", rank, what)).empty();
    };
    if (plan.joining_may_fail && says("could not join")) {
      joining_failed = true;
    } else if (says("passed") == (rank == plan.victim)) {
      return text("rank {} did not end as planned", rank);
    }
  }
  if (joining_failed && lines_with(outcome.err, "gaspi_proc_init").empty()) {
    return "nothing says why gaspi_proc_init failed";
  }
  const bool failure = plan.victim && plan.victim_is_a_failure;
  if ((failure || joining_failed) != (outcome.status != 0)) return "the exit status is wrong";
  if (failure && lines_with(outcome.err, text("rank {}", *plan.victim)).empty()) {
    return "gaspi_run does not name the victim";
  }
  for (const std::string& line : lines_with(outcome.out, "process ")) {
    if (plan.cluster != nullptr) break;  // its hosts number their processes themselves
    const pid_t process = std::stoi(split(line, ' ').back());
    if (!eventually([&] { return ::kill(process, 0) != 0; })) return line + " is left behind";
  }
  return std::filesystem::is_empty(temporary) ? "" : "a temporary file is left behind";
}

}  // namespace

JobResult run_job(const JobPlan& plan) {
  const ScratchFolder temporary;
  Command command{plan.launcher_options, plan.environment};
  command.limit = plan.limit;
  command.environment["TMPDIR"] = temporary.path();
  std::vector<std::string>& words = command.arguments;
  if (plan.ranks > 0) {
    words.insert(words.begin(), {installed("bin/gaspi_run"), "-n", std::to_string(plan.ranks)});
  }
  words.insert(words.end(), plan.wrapper.begin(), plan.wrapper.end());
  words.push_back(runfile("test/failure/ranks/scenario"));
  words.insert(words.end(), plan.scenario.begin(), plan.scenario.end());

  Process job(plan.cluster != nullptr ? plan.cluster->on(0, command) : command);
  if (plan.meanwhile) plan.meanwhile(job);
  const Outcome outcome = job.finish();
  const std::string fault = find_fault(plan, outcome, temporary.path());
  if (fault.empty()) return {outcome, ""};
  return {outcome, text("{}: {}\n{}", join(words, " "), fault, outcome.describe())};
}

std::string transport_under_test() {
  const char* transport = std::getenv("GASPI_TRANSPORT");
  return transport != nullptr ? transport : "shm";
}

std::vector<std::string> lines_with(const std::string& output, const std::string& part) {
  std::vector<std::string> lines = split(output, '\n');
  std::erase_if(lines, [&](const std::string& line) { return !line.contains(part); });
  return lines;
}

}  // namespace gasket::test
