#include <CLI/CLI.hpp>
#include <cstdio>
#include <fstream>
#include <thread>

#include "GPI2_VERSION.h"
#include "runtime/base/error.h"
#include "runtime/base/rank.h"
#include "runtime/base/text.h"
#include "tools/bench/driver.h"
#include "tools/bench/worker.h"
#include "tools/command/command.h"

namespace gasket::bench {
namespace {

// One queue each, of those that a job has at its start.
constexpr std::size_t kMostThreads = 8;

struct Output {
  const char* option;
  const char* help;
  std::string (*render)(const Results&);
  std::string path{};
};

std::vector<std::size_t> default_threads() {
  std::vector<std::size_t> counts = {1, 2};
  const std::size_t most = std::min<std::size_t>(std::thread::hardware_concurrency(), kMostThreads);
  while (counts.back() * 2 <= most) counts.push_back(counts.back() * 2);
  return counts;
}

std::string check_transport(const std::string& name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '+'; };
  const bool is_name = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) &&
                       std::all_of(name.begin(), name.end(), fits);
  return is_name ? "" : text("'{}' is not a transport's name", name);
}

void save(const std::string& path, const std::string& content, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  if (!(file << content << std::flush)) throw_system_error("cannot write " + path);
}

int drive(int count, char** words) {
  Plan plan;
  std::vector<std::string> patterns;
  std::vector<std::size_t> sizes = {8, 101, 1024, 4099, 65536, 1000003, 8 << 20, 64 << 20};
  std::vector<std::size_t> threads = default_threads();
  Output outputs[] = {{"--csv", "Write the figures as CSV", as_csv},
                      {"--json", "Write the figures as JSON", as_json},
                      {"--html", "Write a page of charts", as_page}};
  bool list = false;

  CLI::App app("Measures GASPI on each transport, in interleaved turns.", "gaspi_bench");
  app.set_version_flag("--version", "gaspi_bench " GASKET_VERSION);
  app.add_option("-t,--transports", plan.transports,
                 "Such as shm,ofi; shm+verbs uses both in one job (default: all that work)")
      ->delimiter(',')
      ->check(check_transport, "");
  app.add_option("-p,--patterns", patterns, "Such as read,barrier (default: all)")->delimiter(',');
  app.add_option("-s,--sizes", sizes, "Such as 8,4099,1M (default: eight from 8 B to 64 MiB)")
      ->delimiter(',')
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(std::size_t(1), kLargestSize).description(""))
      ->type_name("SIZE");
  app.add_option("--threads", threads, "For message_rate (default: 1,2,4,8 as the CPUs allow)")
      ->delimiter(',')
      ->check(CLI::Range(std::size_t(1), kMostThreads).description(""));
  app.add_option("-n,--ranks", plan.ranks, "Ranks in each job (default: 2, or the machine file's)")
      ->check(CLI::Range(2U, kMaxRanks).description(""));
  app.add_option("-m,--machinefile", plan.machine_file, "Hosts, as for gaspi_run")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  app.add_option("--turns", plan.turns, "Jobs for each transport (default: 5)")
      ->check(CLI::Range(1, 1000).description(""));
  app.add_option("--time", plan.milliseconds, "Milliseconds for each row in a turn (default: 25)")
      ->check(CLI::Range(1, 60000).description(""));
  for (Output& output : outputs) {
    app.add_option(output.option, output.path, output.help)->type_name("FILE");
  }
  app.add_flag("-q,--quiet", plan.quiet, "Show no progress");
  app.add_flag("-l,--list", list, "List the patterns");
  if (const auto status = parse_options(app, count, words)) return *status;
  try {
    plan.cases = plan_cases(patterns, sizes, threads);
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "gaspi_bench: %s\n", error.what());
    return kStatusBadUsage;
  }

  if (list) {
    for (const Pattern& pattern : all_patterns()) {
      std::puts(text("{:16}{}", pattern.name, pattern.meaning).c_str());
    }
    return EXIT_SUCCESS;
  }
  // Finds a path that cannot be written before the run, and leaves earlier results until after it.
  for (const Output& output : outputs) {
    if (!output.path.empty()) save(output.path, "", std::ios::app);
  }
  Results results = run_plan(plan);
  results.command = trim("gaspi_bench " + join({words + 1, words + count}, " "));
  if (std::fputs(as_table(results).c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_system_error("cannot write the table");
  }
  for (const Output& output : outputs) {
    if (!output.path.empty()) save(output.path, output.render(results), std::ios::trunc);
  }
  return results.failed.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_bench(int count, char** words) {
  if (count < 2 || words[1] != kWorkerFlag) return drive(count, words);
  work_as_rank({words + 2, words + count});
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace gasket::bench

int main(int count, char** words) {
  return gasket::run_command("gaspi_bench", gasket::bench::run_bench, count, words);
}
