#include "launcher/job/deadlock_detector.h"

#include "runtime/plugin/bootstrap.h"

namespace gasket::launch {
namespace {

// The rest of the time for which the ranks have been blocked is for messages in flight.
constexpr Clock::duration kLongestConclusiveRound = Bootstrap::kBlockedAfter / 2;

// For the last messages of a rank that has just left.
constexpr std::chrono::milliseconds kFirstRoundDelay(500);

}  // namespace

void DeadlockDetector::watch(Rank ranks) {
  ranks_ = ranks;
  ++round_;
  first_round_ = {};
  if (ranks > 0) first_round_ = loop_.after(kFirstRoundDelay, [this] { start_round(); });
}

void DeadlockDetector::start_round() {
  answered_.clear();
  can_recover_ = false;
  round_start_ = Clock::now();
  handlers_.broadcast(Frame::of(Kind::inquiry, 0, Incarnation{0}, kLastIncarnation, ++round_));
}

void DeadlockDetector::note_answer(Rank rank, std::uint32_t round, bool can_recover) {
  if (round != round_ || !answered_.insert(rank).second) return;
  can_recover_ = can_recover_ || can_recover;
  if (answered_.size() != ranks_) return;
  if (Clock::now() - round_start_ > kLongestConclusiveRound) return start_round();
  handlers_.deadlocked(can_recover_);
}

}  // namespace gasket::launch
