#include "tools/trace/trace.h"

#include <algorithm>
#include <filesystem>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "tools/trace/alignment.h"
#include "tools/trace/process_file.h"

namespace gasket::trace {
namespace {

constexpr std::size_t kMaxFiles = 1 << 18;
constexpr std::size_t kMaxThreadsInRun = 1 << 18;

std::vector<std::string> list_files(const std::vector<std::string>& paths, Trace& trace) {
  std::set<std::string> files;
  for (const std::string& path : paths) {
    std::error_code problem;
    if (!std::filesystem::is_directory(path, problem)) {
      files.insert(path);
      continue;
    }
    for (const auto& entry : std::filesystem::directory_iterator(path, problem)) {
      if (entry.path().extension() == kFileSuffix) {
        files.insert(entry.path());
      } else if (entry.is_regular_file(problem)) {
        trace.report(text("{}: left out, because its name does not end in {}",
                          entry.path().string(), kFileSuffix));
      }
      problem.clear();
      if (files.size() > kMaxFiles) {
        throw Error(Status::error, text("{} holds more than {} trace files", path, kMaxFiles));
      }
    }
    if (problem) trace.report(text("{}: {}", path, problem.message()));
  }
  return {files.begin(), files.end()};
}

// The tracer replaces no file, so a folder may hold several runs. Where the launcher gave them no
// identity, the earlier run starts at the first rank that comes again.
void keep_latest_run(Trace& trace) {
  std::vector<Process> found = std::move(trace.processes);
  std::stable_sort(found.begin(), found.end(), [](const Process& left, const Process& right) {
    return left.readings.first().wall > right.readings.first().wall;
  });
  const std::string job = found.front().job;
  trace.ranks = found.front().ranks;
  trace.processes.clear();

  std::vector<bool> is_taken(trace.ranks);
  std::vector<std::string> earlier;
  bool has_ended = false;
  for (Process& process : found) {
    const bool fits = process.job == job && process.ranks == trace.ranks && !is_taken[process.rank];
    has_ended = has_ended || (!fits && job.empty());
    if (fits && !has_ended) {
      is_taken[process.rank] = true;
      trace.processes.push_back(std::move(process));
    } else {
      earlier.push_back(process.path);
    }
  }
  if (!earlier.empty()) {
    trace.report(text("{} {} from before the latest run left out, such as {}", earlier.size(),
                      earlier.size() == 1 ? "file" : "files", earlier.front()));
  }
  std::sort(trace.processes.begin(), trace.processes.end(),
            [](const Process& left, const Process& right) { return left.rank < right.rank; });
}

void report_missing_ranks(Trace& trace) {
  std::vector<std::string> gaps;
  Rank expected = 0;
  const auto reach = [&](Rank rank) {
    if (rank == expected + 1) gaps.push_back(text("{}", expected));
    if (rank > expected + 1) gaps.push_back(text("{}-{}", expected, rank - 1));
    expected = rank + 1;
  };
  for (const Process& process : trace.processes) reach(process.rank);
  reach(trace.ranks);
  if (gaps.empty()) return;
  const bool is_one = trace.processes.size() + 1 == trace.ranks;
  trace.report(text("{} {} of {} {} missing", is_one ? "rank" : "ranks", join(gaps, ", "),
                    trace.ranks, is_one ? "is" : "are"));
}

void list_threads(Trace& trace) {
  for (const Process& process : trace.processes) {
    if (!process.flaw.empty()) {
      trace.report(text("{} (rank {}): {}", process.path, process.rank, process.flaw));
    }
    for (const auto& [number, blocks] : process.threads) {
      trace.threads.push_back({&process, number, trace.threads.size()});
    }
    if (trace.threads.size() > kMaxThreadsInRun) {
      throw Error(Status::error, text("the run has more than {} threads", kMaxThreadsInRun));
    }
  }
}

}  // namespace

const Kind& Catalogue::add_kind(Kind kind) {
  std::string signature = text("{}:{}{}", kind.name.size(), kind.name, name_of(kind.role));
  for (const Kind::Column& column : kind.columns) {
    signature += text(" {}:{}{}", column.name.size(), column.name, char(column.encoding));
    kind.fields.set(column.place);
  }
  const auto [known, is_new] = kind_indices_.emplace(std::move(signature), kinds_.size());
  if (is_new) kinds_.emplace_back(std::move(kind)).index = known->second;
  return kinds_[known->second];
}

std::uint32_t Catalogue::add_name(std::string_view name) {
  const auto [known, is_new] = name_indices_.emplace(name, names_.size());
  if (is_new) names_.emplace_back(name);
  return known->second;
}

void Trace::report(const std::string& problem) {
  if (known_problems_.insert(problem).second) problems.push_back(problem);
}

bool Trace::is_summary() const {
  return std::all_of(processes.begin(), processes.end(),
                     [](const Process& process) { return process.is_summary; });
}

Trace load_trace(const std::vector<std::string>& paths) {
  Trace trace;
  for (const std::string& path : list_files(paths, trace)) {
    try {
      trace.processes.push_back(read_process(path, trace.catalogue));
    } catch (const Error& error) {
      trace.report(text("{}: {}", path, error.what()));
    }
  }
  if (trace.processes.empty()) return trace;
  keep_latest_run(trace);
  report_missing_ranks(trace);
  list_threads(trace);
  align_clocks(trace);
  return trace;
}

}  // namespace gasket::trace
