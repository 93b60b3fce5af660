#include <CLI/CLI.hpp>
#include <cstdio>

#include "GPI2_VERSION.h"
#include "launcher/agent/agent.h"
#include "launcher/agent/step_output.h"
#include "launcher/agent/subtree.h"
#include "launcher/hosts.h"
#include "launcher/job/request.h"
#include "launcher/job/supervisor.h"
#include "runtime/base/text.h"
#include "tools/command/command.h"

namespace gasket::launch {
namespace {

struct RunOptions {
  Request request;
  Supervision supervision;
  bool dry_run = false;
};

// Returns an exit status if there is nothing to run.
std::optional<int> parse_run_options(int count, char** words, RunOptions& options) {
  constexpr unsigned kMaxSeconds = 1'000'000'000;
  Request& request = options.request;
  Supervision& supervision = options.supervision;
  unsigned ranks = 0;
  bool numa = false;
  std::string binding = "none";
  double timeout = 0;
  auto start_timeout = unsigned(request.start_timeout.count());
  auto kill_delay = unsigned(supervision.kill_delay.count());
  auto grace = unsigned(supervision.failures.grace.count());

  CLI::App app("Starts a GASPI program on this host, a machine file's hosts or a batch job's.",
               "gaspi_run");
  app.prefix_command()->footer("After the options: PROGRAM [ARGUMENT...]. See gaspi_run(1).");
  app.set_version_flag("--version", "gaspi_run (Gasket) " GASKET_VERSION);
  app.add_option("-m,--machinefile", request.machine_file, "The hosts, one line for each rank")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("FILE");
  app.add_option("-n,--nodes", ranks, "The number of ranks; with -m, the first so many")
      ->check(CLI::Range(1U, kMaxRanks));
  auto* binary = app.add_option("-b,--binary", request.first_program, "Another program for rank 0")
                     ->type_name("PROGRAM");
  app.add_option("--multi-prog", request.program_file,
                 "Several programs, in lines of RANKS PROGRAM [ARGUMENT...]")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("FILE")
      ->excludes(binary);
  auto* numa_flag = app.add_flag("-N,--NUMA", numa, "The same as --bind numa");
  app.add_flag("-d,--debug", request.debug, "Run rank 0 in gdb");
  app.add_flag("-p,--ping", supervision.report_hosts, "Name each host as it answers");
  app.add_option("--transport", request.transport, "Sets GASPI_TRANSPORT, as in shm,ofi");
  app.add_option("--bind", binding, "Bind the ranks of a host to its cores or NUMA nodes in turn")
      ->check(CLI::IsMember({"core", "numa", "none"}))
      ->excludes(numa_flag);
  app.add_flag("--tag-output", supervision.tag_output, "Put [RANK] before each line");
  app.add_flag("!--no-stdin", supervision.passes_input, "Leave stdin alone; rank 0 reads nothing");
  app.add_option("--timeout", timeout, "End the job after so many seconds, with status 124")
      ->check(CLI::Range(0.001, double(kMaxSeconds)).description(""));
  app.add_option("--kill-after", kill_delay, "Seconds from a signal or the timeout to SIGKILL")
      ->check(CLI::Range(0U, kMaxSeconds).description(""))
      ->capture_default_str();
  app.add_option("--start-timeout", start_timeout, "Seconds for a host to answer")
      ->check(CLI::Range(1U, kMaxSeconds).description(""))
      ->capture_default_str();
  app.add_flag("--tolerate-failures", supervision.failures.tolerate,
               "Never end the job for a failed rank; the ranks that finish decide the status");
  const auto* grace_option =
      app.add_option("--failure-grace", grace, "Seconds for the survivors to notice a failed rank")
          ->check(CLI::Range(0U, kMaxSeconds).description(""))
          ->capture_default_str();
  const auto* fan_out =
      app.add_option("--fan-out", request.fan_out, "The most hosts that one contacts by ssh")
          ->check(CLI::Range(1U, kMaxRanks).description(""))
          ->capture_default_str();
  app.add_option("--trace", request.trace_folder, "Record the GASPI calls there, for gaspi_trace")
      ->type_name("FOLDER");
  app.add_flag("--dry-run", options.dry_run, "Print RANK HOST for each rank, and start nothing");
  if (const auto status = parse_options(app, count, words)) return status;
  request.command = app.remaining();
  if (!request.command.empty() && request.command.front() == "--") {
    request.command.erase(request.command.begin());
  } else if (!request.command.empty() && request.command.front().starts_with('-')) {
    return app.exit(CLI::ParseError("unknown option " + request.command.front(), kStatusBadUsage));
  }

  if (ranks > 0) request.ranks = ranks;
  if (binding == "core") request.binding = Binding::core;
  if (binding == "numa" || numa) request.binding = Binding::numa;
  if (timeout > 0) supervision.timeout = std::chrono::milliseconds(std::llround(timeout * 1000));
  // A lost host takes with it those that are reached through it.
  if (supervision.failures.tolerate && fan_out->count() == 0) request.fan_out = kMaxRanks;
  request.start_timeout = std::chrono::seconds(start_timeout);
  supervision.failures.grace = std::chrono::seconds(grace);
  supervision.kill_delay = std::chrono::seconds(kill_delay);
  supervision.failures.may_end_early = grace_option->count() == 0 && !request.debug;
  supervision.debugging = request.debug;
  return std::nullopt;
}

int print_placement(const Request& request) {
  Plan plan;
  plan.placement = place_ranks(request.machine_file, request.ranks);
  if (!request.program_file.empty()) plan.commands = rank_commands(request, plan.placement.size());
  for (Rank rank = 0; rank < plan.placement.size(); ++rank) {
    std::string line = text("{} {}", rank, plan.placement.host_name_of(rank));
    if (!plan.commands.empty()) {
      for (const std::string& word : plan.command_of(rank)) line += text(" {:?}", word);
    }
    std::puts(line.c_str());
  }
  checked(std::fflush(stdout), "cannot write the placement");
  return EXIT_SUCCESS;
}

int run_job(int count, char** words) {
  const std::string_view role = count == 2 ? words[1] : "";
  if (role == kAgentFlag || role == kStepAgentFlag) return run_agent(role == kStepAgentFlag);
  RunOptions options;
  if (const auto status = parse_run_options(count, words, options)) return *status;
  if (options.dry_run) return print_placement(options.request);
  return supervise(make_plan(options.request), options.supervision);
}

}  // namespace
}  // namespace gasket::launch

int main(int count, char** words) {
  return gasket::run_command("gaspi_run", gasket::launch::run_job, count, words);
}
