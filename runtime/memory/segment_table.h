#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "runtime/config/limits.h"
#include "runtime/memory/deleted_segments.h"
#include "runtime/memory/directory.h"
#include "runtime/memory/segment.h"

namespace gasket {

// This rank's segments, and the peers that have attached them.
class SegmentTable {
 public:
  // Waits until no request of this rank uses the segment.
  using Drain = std::function<Status(const Segment&)>;

  SegmentTable(const Job& job, const Limits& limits, EventLoop& events, Progress& progress,
               Channel& channel, Membership& membership, const Routes& routes,
               Directory& directory);

  // The result stays valid to the end of the caller's read section.
  Segment* find(SegmentId id) const { return published_[id].load(std::memory_order_acquire); }
  Segment* find(SegmentName name) const {
    Segment* segment = name.id < kSegmentIds ? find(name.id) : nullptr;
    return segment != nullptr && segment->name() == name ? segment : nullptr;
  }

  // Refuses wrong arguments. Throws Error if the memory cannot be had.
  Status add(SegmentId id, const Segment::Shape& shape, SegmentDescriptor& descriptor);

  void set_drain(Drain drain) { drain_ = std::move(drain); }
  Status remove(SegmentId id);

  // Has `peer` told when the segment is deleted, as if it had attached it.
  void keep_informed(SegmentId id, Rank peer);

  // The memory that the network knows stays mapped until the table is destroyed, which must be
  // after the transports have closed.
  void clear();

  Status register_with(SegmentId id, Rank peer, const Deadline& deadline);

  // The program's, in ascending order.
  std::vector<SegmentId> ids() const;

 private:
  struct Entry {
    std::unique_ptr<Segment> segment;  // null while it is being made
    std::set<Rank> attached_peers;
    std::uint32_t epoch = 0;  // of the membership, when it was made
    bool closing = false;
  };

  Status check_addition(SegmentId id, const Segment::Shape& shape) const;
  void serve_attach(const ControlMessage& message);
  bool is_open_to_network(const Segment& segment) const;

  const Job& job_;
  const Limits& limits_;
  Progress& progress_;
  Channel& channel_;
  Membership& membership_;
  const Routes& routes_;
  Directory& directory_;
  Drain drain_;
  DeletedSegments deleted_;

  std::array<std::atomic<Segment*>, kSegmentIds> published_{};
  std::mutex mutex_;
  std::map<SegmentId, Entry> entries_;
  std::uint32_t last_serial_ = 0;
};

}  // namespace gasket
