#pragma once

#include <cstdint>
#include <vector>

#include "layers/trace/item.h"
#include "layers/trace/notes.h"
#include "layers/trace/run_table.h"
#include "layers/trace/trace_file.h"

namespace gasket::trace {

struct Entry {
  std::uint8_t tag;
  int result;
  std::uint64_t start;
  std::uint64_t end;
  Items items;
};

struct OpenRegion {
  std::uint64_t name;
  std::uint64_t start;
  bool recorded;
};

// The records of one thread at a time. They never overlap: a nested call uses another log.
class ThreadLog {
 public:
  // A summary is a log in which every call is folded and no run ever ends.
  ThreadLog(TraceFile& file, Notes& notes, std::uint32_t thread, bool summary);

  // Between these two the file names the call, which tells where a program has hung or crashed.
  void enter(std::uint64_t name, std::uint64_t start) { *pending_ = {start, name}; }
  void leave() { pending_->name = 0; }

  // Writes a record, which ends all runs.
  void append(const Entry& entry);

  // Counts the call in the open run of its like, or opens one.
  void fold(const Entry& entry);

  std::vector<OpenRegion> regions;
  std::size_t regions_too_deep = 0;

 private:
  struct [[gnu::packed, gnu::may_alias]] Pending {
    std::uint64_t start;
    std::uint64_t name;
  };

  std::uint8_t* encode(std::uint8_t* out, const Entry& entry);

  BlockWriter writer_;
  Pending* pending_ = nullptr;
  std::uint64_t previous_start_ = 0;
  RunTable runs_;
  std::uint8_t run_tag_;
  bool summary_;
};

}  // namespace gasket::trace
