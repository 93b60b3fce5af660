// What is known of a run before its events are read.
#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "layers/trace/format.h"
#include "runtime/base/rank.h"
#include "tools/trace/clock.h"

namespace gasket::trace {

// The records that one descriptor describes.
struct Kind {
  struct Column {
    std::string name;
    Encoding encoding;
    std::size_t place;  // a Field, or kFieldCount for one that a later writer has added
  };

  bool has(Field field) const { return fields[std::size_t(field)]; }

  std::string name;
  Role role = Role::other;
  std::vector<Column> columns{};
  std::bitset<kFieldCount + 1> fields{};
  std::size_t index = 0;  // in the catalogue
};

// The kinds and the names of files and regions. Each file numbers them in its own way.
class Catalogue {
 public:
  const Kind& add_kind(Kind kind);
  std::uint32_t add_name(std::string_view name);

  const std::deque<Kind>& kinds() const { return kinds_; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::deque<Kind> kinds_;
  std::map<std::string, std::size_t> kind_indices_;
  std::vector<std::string> names_{"(unnamed)"};
  std::map<std::string, std::uint32_t, std::less<>> name_indices_;
};

struct Extent {
  std::uint64_t offset;
  std::uint32_t size;
};

struct Process {
  std::string path;
  std::string host;
  std::string program;
  std::string job;
  std::string clock_identity;
  bool is_summary = false;
  Rank rank = 0;
  Rank ranks = 0;
  HostClock readings;
  std::size_t clock = 0;  // in Trace::clocks
  std::string flaw;       // why the file does not tell the whole story

  std::vector<const Kind*> kinds;                        // by tag
  std::vector<std::uint32_t> names{0};                   // by id, as the catalogue's indices
  std::map<std::uint32_t, std::vector<Extent>> threads;  // their blocks
};

struct Thread {
  const Process* process;
  std::uint32_t number;  // from 1
  std::size_t index;     // in Trace::threads
};

struct AlignedClock {
  std::string host;
  HostClock clock;
  std::optional<Nanoseconds> uncertainty;  // none: only the wall clock is known
};

struct Trace {
  Trace() = default;
  Trace(Trace&&) noexcept = default;

  // A problem is one line for the user. The same one is kept once.
  void report(const std::string& problem);

  bool is_summary() const;

  Catalogue catalogue;
  Rank ranks = 0;
  std::vector<Process> processes;  // by rank, without the missing ones
  std::vector<Thread> threads;     // by rank, then number
  std::vector<AlignedClock> clocks;
  bool is_aligned = false;
  std::vector<std::string> problems;

 private:
  std::set<std::string> known_problems_;
};

// Reads the latest run among these files and folders, and aligns its clocks. What cannot be read
// goes into `problems`, so the trace may have no process.
Trace load_trace(const std::vector<std::string>& paths);

}  // namespace gasket::trace
