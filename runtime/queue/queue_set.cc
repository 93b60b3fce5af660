#include "runtime/queue/queue_set.h"

#include <algorithm>

namespace gasket {

QueueSet::QueueSet(const Limits& limits, EventLoop& events, Progress& progress, Channel& channel,
                   Membership& membership, const Routes& routes, Directory& directory)
    : events_(events),
      progress_(progress),
      channel_(channel),
      membership_(membership),
      directory_(directory) {
  const Queue::Context context{progress,  channel, membership,    routes,
                               directory, hints_,  packed_writes_};
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    queues_[lane] = std::make_unique<Queue>(context, lane, limits.queue_entries);
    if (lane < limits.initial_queues) open_[lane] = queues_[lane].get();
  }

  channel.on(Topic::revoke_segment, [this, &routes](const ControlMessage& message) {
    const Rank owner = message.sender;
    const auto name = ByteReader(message.bytes).get<SegmentName>();
    directory_.remove(owner, name);
    // A successor may have displaced it already, while a post to it is still under way.
    wait_for_readers();
    std::uint32_t lanes = kProgramLanes | 1U << kAtomicLane;
    if (name.id >= kFirstWindow) {
      lanes = routes.to(owner).capabilities.maps_memory ? 0 : 1U << kSystemLane;
    }
    confirm_revocation(owner, name, lanes,
                       start_flush(lanes, [owner](Rank peer) { return peer == owner; }));
  });
}

void QueueSet::confirm_revocation(Rank owner, SegmentName name, std::uint32_t lanes,
                                  FlushMarks marks) {
  request_completion(lanes);
  if (marks.reached()) {
    return channel_.confirm(owner, Topic::revoke_segment, std::bit_cast<std::uint64_t>(name));
  }
  events_.after(std::chrono::microseconds(500),
                [=, this] { confirm_revocation(owner, name, lanes, marks); });
}

Status QueueSet::create(std::uint8_t& id) {
  for (Lane lane = 0; lane < kMaxQueues; ++lane) {
    if (Queue* none = nullptr; open_[lane].compare_exchange_strong(none, queues_[lane].get())) {
      id = std::uint8_t(lane);
      return Status::success;
    }
  }
  return Status::error;
}

Status QueueSet::remove(std::uint8_t id, std::chrono::seconds patience) {
  Queue* queue = find(id);
  if (queue == nullptr) return Status::bad_queue;
  const Status delivered = deliver(1U << id, patience, Deadline::never());
  queue->purge();
  for (std::array<Queue::TaggedCompletion, 64> dropped; queue->take_tagged(dropped) != 0;) {
  }
  if (open_[id].exchange(nullptr) == nullptr) return Status::bad_queue;
  return delivered;
}

unsigned QueueSet::count() const {
  return unsigned(std::ranges::count_if(open_, [](const auto& queue) { return queue != nullptr; }));
}

Status QueueSet::purge(std::uint8_t id, const Deadline& deadline) {
  Queue* queue = find(id);
  if (queue == nullptr) return Status::bad_queue;
  queue->purge();
  return membership_.repair_links(deadline);
}

FlushMarks QueueSet::start_flush(std::uint32_t lanes, const Queue::PeerFilter& includes) {
  FlushMarks marks;
  for_lanes(lanes & hints_.maybe_unsettled, [&](Queue& queue) { queue.flush(includes, marks); });
  return marks;
}

Status QueueSet::finish_flush(std::uint32_t lanes, FlushMarks& marks, const Deadline& deadline) {
  return progress_.wait_until(deadline, [&] {
    request_completion(lanes);
    return marks.reached();
  });
}

Status QueueSet::flush(std::uint32_t lanes, const Queue::PeerFilter& includes,
                       const Deadline& deadline) {
  // Copies through a mapping leave no trace in a queue, but may still be in this CPU's store
  // buffer.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  FlushMarks marks = start_flush(lanes, includes);
  return finish_flush(lanes, marks, deadline);
}

Status QueueSet::deliver(std::uint32_t lanes, std::chrono::seconds patience,
                         const Deadline& deadline) {
  // One long transfer shows no progress, so a peer that answers gets this many times the patience.
  constexpr int kMostFruitlessRounds = 30;
  FlushMarks marks = start_flush(lanes, [](Rank) { return true; });
  for (int fruitless = 0; !marks.reached();) {
    const std::uint64_t left = marks.requests_left();
    if (deadline.remaining() < patience) return finish_flush(lanes, marks, deadline);
    const Status status = finish_flush(lanes, marks, Deadline(patience));
    if (status != Status::timeout) return status;
    fruitless = marks.requests_left() < left ? 0 : fruitless + 1;
    if (fruitless == 0) continue;
    const bool answers = membership_.connect(marks.first_peer(),
                                             Deadline(std::chrono::seconds(1))) != Status::timeout;
    if (!answers || fruitless == kMostFruitlessRounds) return Status::error;
  }
  return Status::success;
}

void QueueSet::request_completion(std::uint32_t lanes) const {
  for_lanes(lanes, [](Queue& queue) {
    if (queue.demand() != Demand::none) queue.request_completion();
  });
}

Status QueueSet::wait_until_unused(const Segment& segment) {
  return progress_.wait_until(Deadline::never(), [&] {
    bool used = false;
    for_lanes(kProgramLanes, [&](Queue& queue) { used |= queue.uses(segment); });
    return !used;
  });
}

void QueueSet::abandon(Rank peer) {
  for_lanes(kAllLanes, [&](Queue& queue) { queue.abandon(peer); });
}

Found QueueSet::progress() {
  bool moved = false;
  for_lanes(hints_.maybe_needs_polls.load(std::memory_order_relaxed), [&](Queue& queue) {
    if (queue.demand() >= Demand::any_poll) moved |= queue.advance();
  });
  return moved ? Found::work : Found::nothing;
}

bool QueueSet::arm() {
  // Cleared first: a queue that asks for polls meanwhile either sees that, or is seen below.
  if (hints_.maybe_needs_polls != 0) hints_.maybe_needs_polls = 0;
  bool backlogged = false;
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    const Demand demand = queues_[lane]->demand();
    if (demand >= Demand::any_poll) hints_.maybe_needs_polls |= 1U << lane;
    backlogged |= demand == Demand::service;
  }
  return !backlogged;
}

}  // namespace gasket
