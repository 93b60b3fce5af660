#include "test/failure/job.h"

#include <csignal>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

std::string find_fault(const JobPlan& plan, const Outcome& outcome, const std::string& temporary) {
  if (outcome.timed_out) return "the job hangs";
  if (!lines_with(outcome.err, "FAILED").empty()) return "a rank's check failed";
  for (int rank = 0; rank < std::max(plan.ranks, 1); ++rank) {
    const bool passed = !lines_with(outcome.out, text("rank {} passed", rank)).empty();
    if (passed == (rank == plan.victim)) return text("rank {} did not end as planned", rank);
  }
  const bool failure = plan.victim && plan.victim_is_a_failure;
  if (failure != (outcome.status != 0)) return "the exit status is wrong";
  if (failure && lines_with(outcome.err, text("rank {}", *plan.victim)).empty()) {
    return "gaspi_run does not name the victim";
  }
  for (const std::string& line : lines_with(outcome.out, "process ")) {
    const pid_t process = std::stoi(split(line, ' ').back());
    if (!eventually([&] { return ::kill(process, 0) != 0; })) return line + " is left behind";
  }
  return std::filesystem::is_empty(temporary) ? "" : "a temporary file is left behind";
}

}  // namespace

JobResult run_job(const JobPlan& plan) {
  const ScratchFolder temporary;
  Command command{plan.launcher_options, plan.environment};
  command.environment["TMPDIR"] = temporary.path();
  std::vector<std::string>& words = command.arguments;
  if (plan.ranks > 0) {
    words.insert(words.begin(), {installed("bin/gaspi_run"), "-n", std::to_string(plan.ranks)});
  }
  words.push_back(runfile("test/failure/ranks/scenario"));
  words.insert(words.end(), plan.scenario.begin(), plan.scenario.end());

  const Outcome outcome = run(command);
  const std::string fault = find_fault(plan, outcome, temporary.path());
  if (fault.empty()) return {outcome, ""};
  return {outcome, text("{}: {}\n{}", join(words, " "), fault, outcome.describe())};
}

std::vector<std::string> lines_with(const std::string& output, const std::string& part) {
  std::vector<std::string> lines = split(output, '\n');
  std::erase_if(lines, [&](const std::string& line) { return line.find(part) == line.npos; });
  return lines;
}

}  // namespace gasket::test
