#pragma once

#include <optional>
#include <vector>

#include "runtime/collective/plan.h"
#include "runtime/control/membership.h"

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

// Decides when one collective has failed. A member may die right after doing its part, so trouble
// is fatal only if the collective then stays stuck. The verdict reaches every member: all hear of a
// death, and any other cause is announced by abandoning the group.
class Vigil {
 public:
  Vigil(Membership& membership, const Team& team) : membership_(membership), team_(team) {}

  // At the start of a collective: false if it cannot finish.
  bool begin() { return membership_.epoch() == 0 || begin_after_bad_news(); }

  // Status::timeout to go on waiting for `peer`, or the failure.
  Status stuck_on(Rank peer) {
    return membership_.epoch() == 0 ? Status::timeout : stuck_after_bad_news(peer);
  }

  // Gives up for a reason of the caller's.
  void abandon() { membership_.abandon_group(team_.key); }

 private:
  bool begin_after_bad_news();
  Status stuck_after_bad_news(Rank peer);
  void refresh(bool at_start);

  Membership& membership_;
  const Team& team_;
  std::uint32_t seen_epoch_ = 0;
  bool doomed_ = false;
  unsigned breaks_ = 0;      // of the links to members
  bool link_broke_ = false;  // during this collective, so a message may be lost
  std::optional<Clock::time_point> troubled_since_;
};

}  // namespace gasket
