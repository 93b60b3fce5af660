#pragma once

#include <optional>

#include "runtime/collective/agreement.h"
#include "runtime/collective/team.h"

namespace gasket {

// Decides when one collective has failed. A member may die right after doing its part, so trouble
// is fatal only if the collective then stays stuck. The verdict reaches every member: all hear of a
// death, and any other cause is announced by abandoning the group.
class Vigil {
 public:
  Vigil(Membership& membership, const Team& team, Agreement& agreement)
      : membership_(membership), team_(team), agreement_(agreement) {}

  // At the start of a collective: false if it cannot finish.
  [[gnu::always_inline]] bool begin(const CollectiveCall& call) {
    if (membership_.epoch() != 0 && !begin_after_bad_news()) [[unlikely]]
      return false;
    call_ = agreement_.begin(call);
    return true;
  }

  const NumberedCall& call() const { return call_; }

  // For a collective that may end without stalling or hearing from anybody. False if a member is
  // known to make another call.
  bool compare_call() { return agreement_.compare_own(call_); }

  // Status::timeout to go on waiting for `peer`, or the failure.
  [[gnu::always_inline]] Status stuck_on(Rank peer, const Deadline& deadline) {
    if (--polls_until_clock_reading_ == 0) [[unlikely]]
      check_stall(peer, deadline);
    return membership_.epoch() == 0 ? Status::timeout : stuck_after_bad_news(peer);
  }

 private:
  struct Stall {
    std::uint64_t sequence = 0;
    Clock::time_point since{};
    std::optional<Rank> reported_to{};
    bool reported_blocked = false;
  };

  bool begin_after_bad_news();
  Status stuck_after_bad_news(Rank peer);
  void refresh(bool at_start);
  [[gnu::cold]] void check_stall(Rank peer, const Deadline& deadline);

  Membership& membership_;
  const Team& team_;
  Agreement& agreement_;
  NumberedCall call_{};
  unsigned polls_until_clock_reading_ = 1;
  Stall stall_;
  std::uint32_t seen_epoch_ = 0;
  bool doomed_ = false;
  unsigned breaks_ = 0;      // of the links to members
  bool link_broke_ = false;  // during this collective, so a message may be lost
  std::optional<Clock::time_point> troubled_since_;
};

}  // namespace gasket
