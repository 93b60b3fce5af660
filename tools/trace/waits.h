// Finds out who waited for whom.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "tools/trace/events.h"

namespace gasket::trace {

// Two ranks in one number, which sorts by the first.
using RankPair = std::uint32_t;
constexpr RankPair pair_of(Rank first, Rank second) { return first << 16 | second; }
constexpr Rank first_of(RankPair pair) { return pair >> 16; }
constexpr Rank second_of(RankPair pair) { return pair & 0xffff; }

// The sender of a notification whose post is not in the trace.
inline constexpr Rank kUnknownRank = kMaxRanks;

struct Waiting {
  Nanoseconds total() const { return notifications + collectives + messages; }

  std::uint64_t count = 0;
  Nanoseconds notifications = 0;
  Nanoseconds collectives = 0;
  Nanoseconds messages = 0;
};

struct Moment {
  const Thread* thread = nullptr;
  Nanoseconds time = 0;
  Nanoseconds call_start = 0;
};

// Hears of the start of a notification's post, and the end of the call that saw it.
using ArrowListener = std::function<void(const Moment& from, const Moment& to)>;

class WaitAnalysis {
 public:
  WaitAnalysis(Trace& trace, ArrowListener listener)
      : trace_(trace), listener_(std::move(listener)) {}

  // In the order of a Merge.
  void add(const Event& event);

  // By the waiting and the awaited rank.
  std::unordered_map<RankPair, Waiting> finish();

 private:
  struct Sighting {
    Moment end;
    Nanoseconds waited;
  };

  // One notification of one segment. A later post overwrites an earlier one, unless it is still on
  // its way when the earlier is taken, and the trace cannot tell which happened.
  struct Slot {
    Moment first;                    // the post that set it
    Moment last;                     // the latest since then
    Moment spare;                    // `last` as of the previous reset
    std::optional<Sighting> orphan;  // seen before any post, by the clocks
    bool is_seen = false;
  };

  struct Arrival {
    Rank rank;
    Nanoseconds entered;
    Nanoseconds left;
    Nanoseconds waited;
  };

  using Instances = std::map<std::uint64_t, std::vector<Arrival>>;  // by sequence

  Slot* slot_of(Rank owner, std::uint64_t segment, std::uint64_t notification);
  void add_post(const Event& event);
  void add_sighting(const Event& event);
  void link(const Moment& post, const Sighting& sighting);
  void give_up_orphan(Slot& slot);
  Nanoseconds clock_tolerance(const Thread& one, const Thread& other) const;
  void add_arrival(const Event& event);
  void settle(const std::vector<Arrival>& arrivals);
  void blame(Rank waiter, Rank awaited, Nanoseconds Waiting::* cause, Nanoseconds time);

  Trace& trace_;
  ArrowListener listener_;
  std::unordered_map<std::uint64_t, Slot> slots_;
  std::map<std::pair<const Kind*, std::uint64_t>, Instances> collectives_;  // by kind and team
  std::unordered_map<RankPair, Waiting> waits_;
  bool has_overflowed_ = false;
};

}  // namespace gasket::trace
