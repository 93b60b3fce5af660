// Who sends to whom in a barrier, a short reduction or a gather: a pure function of the placement.
#pragma once

#include <cstdint>
#include <vector>

namespace gasket {

// A member's position in its group.
using Member = std::uint32_t;

// A group's members, those that share memory together and ascending. Every member has the same
// list.
using Clusters = std::vector<std::vector<Member>>;

struct PlanLink {
  Member member;
  std::uint32_t slot;  // the receiver's mailbox, which no other sender uses
};

// Send the current value, then wait for the sources. Their values either replace it, or are
// combined with it in the order of `sources`, with this member's at `own_position`.
struct PlanStep {
  std::vector<PlanLink> targets;
  std::vector<PlanLink> sources;
  std::size_t own_position = 0;
  bool replaces = false;
};

using Plan = std::vector<PlanStep>;

inline constexpr std::uint32_t kPlanSlots = 80;

// After it, every member holds all members' values, combined in one and the same order. Members
// first meet inside their cluster, and one of each then meets the other clusters.
Plan make_plan(const Clusters& clusters, Member self);

}  // namespace gasket
