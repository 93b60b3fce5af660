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
  const Queue::Context context{progress, channel, membership, routes, directory, hints_};
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    queues_[lane] = std::make_unique<Queue>(context, lane, limits.queue_entries);
    if (lane < limits.initial_queues) open_[lane] = queues_[lane].get();
  }

  channel.on(Topic::revoke_segment, [this](const ControlMessage& message) {
    const Rank owner = message.sender;
    const auto name = ByteReader(message.bytes).get<SegmentName>();
    directory_.remove(owner, name);
    if (name.id >= kFirstWindow) return;
    confirm_revocation(owner, name,
                       start_flush(kProgramLanes | 1U << kAtomicLane,
                                   [owner](Rank peer) { return peer == owner; }));
  });
}

void QueueSet::confirm_revocation(Rank owner, SegmentName name, FlushMarks marks) {
  request_completion(kProgramLanes);
  if (marks.reached()) {
    return channel_.confirm(owner, Topic::revoke_segment, std::bit_cast<std::uint64_t>(name));
  }
  events_.after(std::chrono::microseconds(500),
                [=, this] { confirm_revocation(owner, name, marks); });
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

Status QueueSet::remove(std::uint8_t id, const Deadline& deadline) {
  Queue* queue = find(id);
  if (queue == nullptr) return Status::bad_queue;
  const Status flushed = flush(
      1U << id, [](Rank) { return true; }, deadline);
  queue->purge();
  for (std::array<Queue::TaggedCompletion, 64> dropped; queue->take_tagged(dropped) != 0;) {
  }
  if (open_[id].exchange(nullptr) == nullptr) return Status::bad_queue;
  return flushed == Status::success ? Status::success : Status::error;
}

unsigned QueueSet::count() const {
  return unsigned(std::ranges::count_if(open_, [](const auto& queue) { return queue != nullptr; }));
}

Status QueueSet::wait(std::uint8_t id, const Deadline& deadline) {
  Queue* queue = find(id);
  if (queue == nullptr) return Status::bad_queue;
  return progress_.wait(deadline, [&] { return queue->try_complete(); });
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
  FlushMarks marks = start_flush(lanes, includes);
  return finish_flush(lanes, marks, deadline);
}

void QueueSet::request_completion(std::uint32_t lanes) const {
  for_lanes(lanes, [](Queue& queue) {
    if (queue.is_active()) queue.request_completion();
  });
}

void QueueSet::wait_until_unused(const Segment& segment) {
  for_lanes(kProgramLanes, [&](Queue& queue) {
    progress_.wait_until(Deadline::never(),
                         [&] { return !queue.is_active() || !queue.uses(segment); });
  });
}

void QueueSet::abandon(Rank peer) {
  for_lanes(kAllLanes, [&](Queue& queue) { queue.abandon(peer); });
}

bool QueueSet::progress() {
  bool moved = false;
  for_lanes(hints_.maybe_active.load(std::memory_order_relaxed), [&](Queue& queue) {
    if (queue.is_active()) moved |= queue.advance();
  });
  return moved;
}

bool QueueSet::arm() {
  // Cleared first: a queue that becomes active meanwhile either sees that, or is seen below.
  if (hints_.maybe_active != 0) hints_.maybe_active = 0;
  bool backlogged = false;
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    if (queues_[lane]->is_active()) hints_.maybe_active |= 1U << lane;
    backlogged |= queues_[lane]->has_backlog();
  }
  return !backlogged;
}

}  // namespace gasket
