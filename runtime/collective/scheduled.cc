#include "runtime/collective/scheduled.h"

#include "runtime/memory/copy.h"

namespace gasket {

// What grows with the group is made on first use.
Schedule& ScheduledCollective::blank_schedule() {
  identity_ = {};  // in case filling it fails
  watched_.resize(team_.size());
  return schedule_ ? *schedule_ : schedule_.emplace(team_.clusters, team_.self);
}

void ScheduledCollective::begin(const Identity& identity, const Kernel& kernel) {
  flush_.begin();
  under_way_ = true;
  identity_ = identity;
  kernel_ = kernel;
  next_round_ = 0;
  finished_ = false;
}

Status ScheduledCollective::resume(const Deadline& deadline) {
  // Each advance starts a fresh wait, so that a member that keeps sending never falls asleep.
  Status status = Status::success;
  while (status == Status::success && !finished_) {
    status = progress_.wait(deadline, [&] { return advance(deadline); });
  }
  if (status == Status::timeout) return status;
  if (status != Status::success) pipes_.close(team_.key);
  flows_.clear();
  under_way_ = false;
  return status;
}

// Status::success if anything has moved.
Status ScheduledCollective::advance(const Deadline& deadline) {
  if (const auto peer = flush_.unconfirmed()) return vigil_.stuck_on(*peer, deadline);
  bool moved = false;
  std::optional<Rank> awaited;
  for (Pipes::Flow& flow : flows_) {
    if (flow.move.kind == Move::Kind::send && !flow.finished) moved |= pipes_.send(team_.key, flow);
    if (!flow.finished && !awaited) awaited = flow.peer;
  }
  if (awaited) return moved ? Status::success : vigil_.stuck_on(*awaited, deadline);
  finished_ = next_round_ == schedule_->round_count();
  if (!finished_) start_round();
  return Status::success;
}

void ScheduledCollective::start_round() {
  flows_.clear();
  for (const Move& move : schedule_->round(next_round_++)) {
    if (move.kind == Move::Kind::copy) {
      if (move.source != move.target) copy_bytes(move.target, move.source, move.size);
      continue;
    }
    Pipes::Flow& flow = flows_.emplace_back();
    flow.move = move;
    flow.call = &vigil_.call();
    flow.kernel = &kernel_;
    flow.peer = team_.ranks[move.partner];
    if (!watched_[move.partner]) channel_.watch(flow.peer);
    watched_[move.partner] = true;
    if (move.kind == Move::Kind::receive) {
      pipes_.receive(team_.key, flow);
    } else {
      pipes_.send(team_.key, flow);
    }
  }
}

}  // namespace gasket
