#include "tools/bench/driver.h"

#include <sys/wait.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <sstream>
#include <thread>

#include "launcher/io/child.h"
#include "runtime/base/deadline.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "tools/bench/worker.h"

namespace gasket::bench {
namespace {

using Words = std::vector<std::string>;
using OnLine = std::function<void(const std::string&)>;
using SamplesByKey = std::map<std::string, std::vector<double>>;

std::filesystem::path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

// Runs a program of this installation, and passes on its output. True if it succeeds.
bool run_beside(Words command, const std::string& transport, const OnLine& on_line) {
  command[0] = own_path().replace_filename(command[0]);
  const FileDescriptor nothing = launch::open_null_device();
  launch::Pipe output = launch::Pipe::open();
  const std::string selection = join(split(transport, '+'), ",");
  const pid_t child =
      launch::spawn({.arguments = command,
                     .standard_streams = {nothing.get(), output.write_end.get(), STDERR_FILENO},
                     .before_exec = [&] { ::setenv("GASPI_TRANSPORT", selection.c_str(), 1); }});
  output.write_end = {};

  std::string pending;
  char buffer[16384];
  for (ssize_t count = 0; (count = ::read(output.read_end.get(), buffer, sizeof buffer)) > 0;) {
    pending.append(buffer, count);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos;) {
      on_line(pending.substr(0, end));
      pending.erase(0, end + 1);
    }
  }
  int status = 0;
  checked(::waitpid(child, &status, 0), "cannot wait for a process");
  return status == 0;
}

// One line that is rewritten on a terminal, and a line for each job elsewhere.
class Progress {
 public:
  Progress(bool quiet, std::size_t steps) : quiet_(quiet), steps_(steps) {}
  ~Progress() { clear(); }

  void begin_job(std::string name, std::size_t steps_before) {
    job_ = std::move(name);
    done_ = steps_before;
    if (!quiet_ && !on_terminal_) std::fprintf(stderr, "%s\n", job_.c_str());
    show("");
  }

  void step(const std::string& key) {
    ++done_;
    show(key);
  }

  void clear() const {
    if (!quiet_ && on_terminal_) std::fputs("\r\033[K", stderr);
  }

 private:
  void show(const std::string& key) const {
    if (quiet_ || !on_terminal_) return;
    std::fprintf(stderr, "\r\033[K%3zu%%  %s  %s\r", 100 * done_ / steps_, job_.c_str(),
                 key.c_str());
  }

  const bool quiet_;
  const bool on_terminal_ = ::isatty(STDERR_FILENO) == 1;
  const std::size_t steps_;
  std::size_t done_ = 0;
  std::string job_;
};

// Adds a job's samples to `samples`, and its shape to `results`. True if it succeeds.
bool run_job(const Plan& plan, const std::string& transport, SamplesByKey& samples,
             Results& results, Progress& progress) {
  Words command = {"gaspi_run"};
  if (!plan.machine_file.empty()) command.insert(command.end(), {"-m", plan.machine_file});
  if (plan.ranks != 0 || plan.machine_file.empty()) {
    command.insert(command.end(), {"-n", std::to_string(plan.ranks != 0 ? plan.ranks : 2)});
  }
  command.insert(command.end(),
                 {own_path(), std::string(kWorkerFlag), std::to_string(plan.milliseconds)});
  for (const Case& next : plan.cases) command.push_back(next.key());

  const auto start = Clock::now();
  return run_beside(command, transport, [&](const std::string& line) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    if (key == kReady) {
      const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
      words >> results.hosts >> results.ranks;
      key = Case{&pattern_named("startup"), 0}.key();
      samples[key].push_back(elapsed.count());
    }
    for (double value = 0; words >> value;) samples[key].push_back(value);
    progress.step(key);
  });
}

Words usable_transports(const Plan& plan, Results& results) {
  Words names;
  const bool listed = run_beside({"gaspi_info", "--transports"}, "",
                                 [&](const std::string& line) { names.emplace_back(trim(line)); });
  if (!listed) throw std::runtime_error("gaspi_info cannot list the transports");
  if (!plan.machine_file.empty()) {
    Plan empty = plan;
    empty.cases.clear();
    SamplesByKey unused;
    Progress silent(true, 1);
    if (!run_job(empty, "", unused, results, silent)) {
      throw std::runtime_error(text("no job can be started on {}", plan.machine_file));
    }
    if (results.hosts > 1) std::erase(names, "shm");
  }
  if (names.empty()) throw std::runtime_error("no transport can be used; gaspi_info says why");
  return names;
}

std::string describe_machine() {
  std::string processors = text("{} CPUs", std::thread::hardware_concurrency());
  for (const std::string& line : split(read_kernel_file("/proc/cpuinfo"), '\n')) {
    if (!line.starts_with("model name")) continue;
    processors += text(", {}", trim(line.substr(line.find(':') + 1)));
    break;
  }
  return text("{} ({})", trim(read_kernel_file("/proc/sys/kernel/hostname")), processors);
}

}  // namespace

Results run_plan(const Plan& plan) {
  Results results;
  results.machine = describe_machine();
  results.turns = plan.turns;
  results.transports = plan.transports.empty() ? usable_transports(plan, results) : plan.transports;

  const std::size_t columns = results.transports.size();
  const std::size_t steps_per_job = plan.cases.size() + 1;
  std::vector<std::optional<SamplesByKey>> samples(columns, SamplesByKey());
  Progress progress(plan.quiet, plan.turns * columns * steps_per_job);
  for (std::size_t job = 0; job < plan.turns * columns; ++job) {
    const std::string& transport = results.transports[job % columns];
    std::optional<SamplesByKey>& column = samples[job % columns];
    if (!column) continue;
    progress.begin_job(text("turn {} of {}: {}", job / columns + 1, plan.turns, transport),
                       job * steps_per_job);
    if (run_job(plan, transport, *column, results, progress)) continue;
    progress.clear();
    std::fprintf(stderr, "gaspi_bench: the job on %s has failed\n", transport.c_str());
    results.failed.push_back(transport);
    column.reset();
  }
  if (results.failed.size() == columns) throw std::runtime_error("nothing was measured");

  for (const Case& next : plan.cases) {
    Row& row = results.rows.emplace_back(Row{next, {}});
    for (std::optional<SamplesByKey>& column : samples) {
      row.figures.push_back(column ? Figure::of((*column)[next.key()]) : std::nullopt);
    }
  }
  return results;
}

}  // namespace gasket::bench
