#pragma once

#include <optional>

#include "runtime/queue/queue_set.h"

namespace gasket {

// Delivers a member's earlier writes before it contributes to a collective.
class EntryFlush {
 public:
  // `includes` picks the peers whose writes must land first. If it is empty, there are none.
  EntryFlush(QueueSet& queues, Queue::PeerFilter includes)
      : queues_(queues), includes_(std::move(includes)) {}

  [[gnu::always_inline]] void begin() {
    if (includes_ && queues_.may_need_flush(QueueSet::kProgramLanes)) [[unlikely]]
      start();
  }

  // A peer that has yet to confirm, if there is one.
  [[gnu::always_inline]] std::optional<Rank> unconfirmed() {
    if (!marks_) [[likely]]
      return std::nullopt;
    return poll();
  }

 private:
  [[gnu::noinline]] void start() {
    marks_ = queues_.start_flush(QueueSet::kProgramLanes, includes_);
  }

  [[gnu::noinline]] std::optional<Rank> poll() {
    queues_.request_completion(QueueSet::kProgramLanes);
    if (!marks_->reached()) return marks_->first_peer();
    marks_.reset();
    return std::nullopt;
  }

  QueueSet& queues_;
  Queue::PeerFilter includes_;
  std::optional<FlushMarks> marks_;
};

}  // namespace gasket
