#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/queue/queue.h"

namespace gasket {

// The program's queues, and the library's own two.
class QueueSet final : public ProgressSource {
 public:
  QueueSet(const Limits& limits, EventLoop& events, Progress& progress, Channel& channel,
           Membership& membership, const Routes& routes, Directory& directory);

  // Null unless the program has a queue of that id.
  Queue* find(std::uint8_t id) const {
    return id < kMaxQueues ? open_[id].load(std::memory_order_acquire) : nullptr;
  }
  Queue& lane(Lane lane) const { return *queues_.at(lane); }

  Status create(std::uint8_t& id);
  Status remove(std::uint8_t id, std::chrono::seconds patience);
  unsigned count() const;

  [[gnu::always_inline]] Status wait(std::uint8_t id, const Deadline& deadline) {
    Queue* queue = find(id);
    if (queue == nullptr) return Status::bad_queue;
    return progress_.wait(deadline, [&] { return queue->try_complete(); });
  }
  Status purge(std::uint8_t id, const Deadline& deadline);

  // Sets of lanes, one bit each.
  static constexpr std::uint32_t kProgramLanes = (1U << kMaxQueues) - 1;
  static constexpr std::uint32_t kAllLanes = (1U << kLaneCount) - 1;

  // False if a flush of these lanes would have nothing to do.
  bool may_need_flush(std::uint32_t lanes) const { return (hints_.maybe_unsettled & lanes) != 0; }
  FlushMarks start_flush(std::uint32_t lanes, const Queue::PeerFilter& includes);
  // Whoever waits for a flush must keep calling this.
  void request_completion(std::uint32_t lanes) const;
  Status flush(std::uint32_t lanes, const Queue::PeerFilter& includes, const Deadline& deadline);

  // A flush for calls that must end: Status::error once a peer has made no progress for `patience`
  // and does not answer either, as when it is stopped.
  Status deliver(std::uint32_t lanes, std::chrono::seconds patience, const Deadline& deadline);

  Status wait_until_unused(const Segment& segment);
  void abandon(Rank peer);

  Found progress() override;
  bool arm() override;

 private:
  template <typename Visit>
  void for_lanes(std::uint32_t lanes, Visit visit) const {
    for (; lanes != 0; lanes &= lanes - 1) visit(*queues_[std::countr_zero(lanes)]);
  }
  Status finish_flush(std::uint32_t lanes, FlushMarks& marks, const Deadline& deadline);
  void confirm_revocation(Rank owner, SegmentName name, std::uint32_t lanes, FlushMarks marks);

  EventLoop& events_;
  Progress& progress_;
  Channel& channel_;
  Membership& membership_;
  Directory& directory_;
  std::array<std::atomic<Queue*>, kMaxQueues> open_{};
  std::array<std::unique_ptr<Queue>, kLaneCount> queues_;
  QueueHints hints_;
  PackedWritesByPeer packed_writes_;
};

}  // namespace gasket
