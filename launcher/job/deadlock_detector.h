#pragma once

#include <set>

#include "launcher/io/event_loop.h"
#include "runtime/base/rank.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// Finds out that all the ranks in the job wait without a timeout, at the same time. It asks them in
// rounds, and a rank answers only once it has waited in vain for a second. A round that takes less
// than that is proof. A rank that works never answers, so a healthy job costs a round at most.
class DeadlockDetector {
 public:
  struct Handlers {
    std::function<void(const Frame&)> broadcast;
    // `can_recover` unless none of them can ever read its state vector.
    std::function<void(bool can_recover)> deadlocked;
  };

  DeadlockDetector(EventLoop& loop, Handlers handlers)
      : loop_(loop), handlers_(std::move(handlers)) {}

  // Starts anew, for so many ranks. After a deadlock it does nothing until then.
  void watch(Rank ranks);

  void note_answer(Rank rank, std::uint32_t round, bool can_recover);

 private:
  void start_round();

  EventLoop& loop_;
  Handlers handlers_;
  Rank ranks_ = 0;
  std::uint32_t round_ = 0;
  std::set<Rank> answered_;
  bool can_recover_ = false;
  Clock::time_point round_start_;
  Subscription first_round_;
};

}  // namespace gasket::launch
