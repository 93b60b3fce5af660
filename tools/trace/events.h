// Streams a trace's events from its files, in little memory.
#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <span>
#include <vector>

#include "tools/trace/decoder.h"
#include "tools/trace/trace.h"

namespace gasket::trace {

// One call, a run of calls, or an edge of a region.
struct Event {
  std::uint64_t operator[](Field field) const { return values[std::size_t(field)]; }
  Role role() const { return kind->role; }
  Rank rank() const { return thread->process->rank; }
  bool succeeded() const { return (*this)[Field::result] == 0; }
  bool notifies() const {
    return (role() == Role::put || role() == Role::get) && succeeded() &&
           (*this)[Field::value] != 0;
  }

  const Kind* kind = nullptr;
  const Thread* thread = nullptr;
  std::uint64_t calls = 1;
  std::size_t depth = 0;  // how many regions lie around it

  // A thread's calls never overlap, and lie inside their regions. The times are at least 0.
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  Nanoseconds duration = 0;  // inside the calls, without the gaps of a run
  Nanoseconds waited = 0;    // the same, with the unsuccessful attempts that led up to it
  Nanoseconds entered = 0;   // when a collective's first attempt began

  // 0 where the kind has no such field. `bytes` is a run's total, `name` the catalogue's index.
  std::array<std::uint64_t, kFieldCount + 1> values{};
};

// The arguments that tell a person something, in the order in which to show them.
inline constexpr Field kShownFields[] = {
    Field::result,       Field::peer,  Field::segment, Field::queue,
    Field::bytes,        Field::items, Field::group,   Field::notified_segment,
    Field::notification, Field::value, Field::name,    Field::offset,
    Field::mode};

// One thread's events in order. Damage ends them, and is reported to the trace.
class Cursor {
 public:
  static constexpr std::size_t kLargestWindow = 64 << 10;

  Cursor(Trace& trace, const Thread& thread, std::size_t window_size = kLargestWindow);

  // Valid until the next call. Null at the end, where regions that are still open get closed.
  const Event* next();

  const Event& current() const { return event_; }

 private:
  struct OpenRegion {
    std::uint64_t name;
    Nanoseconds start;
  };

  bool read_record();
  bool fill_window();
  void decode(std::uint8_t tag);
  void report_pending();
  void set_times();
  void add_attempts();
  void close_region(Nanoseconds end);

  Trace* trace_;
  const HostClock* clock_;
  std::span<const Extent> blocks_;  // those not yet begun
  Extent unread_{0, 0};             // of the current block, behind the window
  std::size_t window_size_;
  std::vector<std::uint8_t> window_;
  Decoder decoder_;

  Event event_;
  std::array<std::uint64_t, kFieldCount + 1> previous_{};
  Nanoseconds reached_ = 0;
  std::vector<OpenRegion> regions_;
  std::vector<std::pair<const Kind*, Nanoseconds>> attempts_;
};

// Several threads' events, such that a cause comes before its effect: a call that waits takes its
// place when it ends, any other when it starts.
class Merge {
 public:
  Merge(Trace& trace, std::span<const Thread> threads);

  const Event* next();

 private:
  using Turn = std::pair<Nanoseconds, std::size_t>;

  std::vector<Cursor> cursors_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::size_t current_ = 0;
};

}  // namespace gasket::trace
