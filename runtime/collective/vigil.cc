#include "runtime/collective/vigil.h"

namespace gasket {
namespace {

constexpr unsigned kPollsPerClockReading = 64;

// A collective that takes less than this sends no stall report.
constexpr auto kStallTime = std::chrono::milliseconds(250);

// A thread that has not used the group yet has this long to begin the call that others wait for.
constexpr auto kDeadlockTime = std::chrono::seconds(5);

}  // namespace

void Vigil::refresh(bool at_start) {
  const std::uint32_t epoch = membership_.epoch();
  if (std::exchange(seen_epoch_, epoch) == epoch) return;
  doomed_ |= membership_.is_abandoned(team_.key);
  unsigned breaks = 0;
  for (const Rank rank : team_.ranks) {
    breaks += membership_.breaks(rank);
    doomed_ |= membership_.state(rank).has(PeerState::kDead);
    link_broke_ |= membership_.state(rank).has(PeerState::kBroken);
  }
  link_broke_ |= std::exchange(breaks_, breaks) != breaks && !at_start;
}

bool Vigil::begin_after_bad_news() {
  troubled_since_.reset();
  if (std::exchange(link_broke_, false)) seen_epoch_ = 0;
  refresh(true);
  return !doomed_;
}

Status Vigil::stuck_after_bad_news(Rank peer) {
  constexpr auto kGrace = std::chrono::milliseconds(500);
  refresh(false);
  if (!doomed_ && !link_broke_ && !membership_.state(peer).gone()) return Status::timeout;
  const Clock::time_point now = Clock::now();
  if (!troubled_since_) troubled_since_ = now;
  if (now - *troubled_since_ < kGrace) return Status::timeout;
  if (!doomed_) membership_.abandon_group(team_.key);
  return membership_.miss(peer);
}

void Vigil::check_stall(Rank peer, const Deadline& deadline) {
  const bool polls_rarely = deadline.is_test() || call_.call.activity() == Activity::setup;
  polls_until_clock_reading_ = polls_rarely ? 1 : kPollsPerClockReading;
  const Clock::time_point now = Clock::now();
  if (stall_.sequence != call_.sequence) stall_ = {call_.sequence, now};
  if (now - stall_.since < kStallTime) return;

  const bool is_blocked =
      deadline.is_never() && agreement_.has_one_thread() && now - stall_.since >= kDeadlockTime;
  if (stall_.reported_to != peer || stall_.reported_blocked != is_blocked) {
    stall_.reported_to = peer;
    stall_.reported_blocked = is_blocked;
    if (compare_call()) agreement_.send_stall_report(peer, call_, is_blocked);
  }
  if (is_blocked) agreement_.check_for_deadlock(call_);
}

}  // namespace gasket
