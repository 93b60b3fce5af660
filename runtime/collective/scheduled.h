#pragma once

#include <deque>
#include <optional>

#include "runtime/collective/entry_flush.h"
#include "runtime/collective/pipes.h"
#include "runtime/collective/vigil.h"

namespace gasket {

// Runs a group's schedules, one at a time.
class ScheduledCollective {
 public:
  // Tells a repeated call from a different one.
  struct Identity {
    CollectiveCall call;
    const void* input;
    const void* output;
    std::uint64_t lists = 0;  // a checksum of the listed sizes and offsets; 0 if there are none

    bool operator==(const Identity&) const = default;
  };

  ScheduledCollective(Progress& progress, Channel& channel, Pipes& pipes, const Team& team,
                      const Vigil& vigil, EntryFlush flush)
      : progress_(progress),
        channel_(channel),
        pipes_(pipes),
        team_(team),
        vigil_(vigil),
        flush_(std::move(flush)) {}
  ScheduledCollective(const ScheduledCollective&) = delete;
  ScheduledCollective& operator=(const ScheduledCollective&) = delete;
  ~ScheduledCollective() { pipes_.close(team_.key); }

  bool under_way() const { return under_way_; }

  // `make` fills a Schedule at the start, unless the last collective had the same identity.
  // `kernel` is for schedules that reduce.
  template <typename Make>
  Status run(const Identity& identity, Make make, const Kernel& kernel, const Deadline& deadline) {
    if (under_way_) return identity == identity_ ? resume(deadline) : Status::collective_active;
    if (!vigil_.begin(identity.call) || !vigil_.compare_call()) return Status::error;
    if (identity != identity_ || identity.lists != 0) make(blank_schedule());
    begin(identity, kernel);
    return resume(deadline);
  }

 private:
  Schedule& blank_schedule();
  void begin(const Identity& identity, const Kernel& kernel);
  Status resume(const Deadline& deadline);
  Status advance(const Deadline& deadline);
  void start_round();

  Progress& progress_;
  Channel& channel_;
  Pipes& pipes_;
  const Team& team_;
  Vigil vigil_;
  EntryFlush flush_;
  bool under_way_ = false;
  Identity identity_{};
  std::optional<Schedule> schedule_;
  Kernel kernel_{};
  std::size_t next_round_ = 0;
  std::deque<Pipes::Flow> flows_;
  std::vector<bool> watched_;  // by member
  bool finished_ = false;
};

}  // namespace gasket
