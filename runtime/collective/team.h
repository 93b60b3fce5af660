#pragma once

#include <optional>
#include <vector>

#include "runtime/collective/plan.h"
#include "runtime/job.h"

namespace gasket {

// A group as its collectives see it. Fixed from the start of its commit.
struct Team {
  // Members cluster by host if `shares_memory`, and else each stands alone.
  Team(const Job& job, std::vector<Rank> members, std::uint64_t group_key, bool shares_memory);

  Member size() const { return Member(ranks.size()); }
  std::optional<Member> find(Rank rank) const;

  std::vector<Rank> ranks;  // ascending
  std::uint64_t key;        // the same on all members, and for no other group
  Member self;
  Clusters clusters;
  Plan plan;
};

}  // namespace gasket
