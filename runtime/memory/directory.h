#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/memory/attachment.h"

namespace gasket {

// What this rank knows of every rank's segments, its own included: 24 bytes for each, and an
// attachment for those that it has used.
class Directory {
 public:
  Directory(const Job& job, Progress& progress, Channel& channel, Membership& membership,
            const Routes& routes);

  // Null unless the segment is attached and its owner is reachable. Like the result of `resolve`,
  // it stays valid to the end of the caller's read section.
  const Attachment* attachment(Rank owner, SegmentId id) const {
    const Entry* row = rows_[id].load(std::memory_order_acquire);
    return row != nullptr ? row[owner].attachment.load(std::memory_order_acquire) : nullptr;
  }

  // Nothing unless the owner has registered a segment of that id here.
  std::optional<SegmentDescriptor> describe(Rank owner, SegmentId id) const;

  struct Resolution {
    const Attachment* attachment;
    bool gone;  // if neither, it is being attached
  };
  Resolution resolve(Rank owner, SegmentName name) {
    const Attachment* found = attachment(owner, name.id);
    if (found != nullptr && found->descriptor.name == name) return {found, false};
    return start_attaching(owner, name);
  }

  // Like `resolve`, but the attachment stays valid whatever becomes of the segment or its owner.
  std::shared_ptr<const Attachment> hold(Rank owner, SegmentName name);

  // For gaspix_segment_map. The mapping then outlives its owner.
  Status lend_mapping(Rank owner, SegmentId id, void*& address, const Deadline& deadline);

  // None of these may be called in a read section. News of an older life of an id is ignored.
  void replace(Rank owner, const SegmentDescriptor& descriptor);
  void add_own(const Segment& segment);
  void remove(Rank owner, SegmentName name);
  void detach_all(Rank owner);
  void clear();

 private:
  struct Entry {
    std::atomic<const Attachment*> attachment;
    std::atomic<std::uint64_t> size;  // 0 once it is deleted
    std::atomic<std::uint32_t> serial;
    std::atomic<std::uint8_t> misalignment;
  };

  using Holdings = std::map<std::pair<Rank, SegmentId>, std::shared_ptr<Attachment>>;

  Entry& entry(Rank owner, SegmentId id);
  Resolution start_attaching(Rank owner, SegmentName name);
  void take_reply(ControlMessage message);
  void add_part(Rank owner, Attachment& attachment, AttachReply::Part part,
                std::uint64_t notification_offset, ByteView key, FileDescriptor file) const;

  const Job& job_;
  Progress& progress_;
  Channel& channel_;
  Membership& membership_;
  const Routes& routes_;

  std::array<std::atomic<Entry*>, kSegmentIds> rows_{};  // each indexed by rank
  std::mutex mutex_;
  std::vector<Mapping> row_memory_;
  Holdings holdings_;  // attached, or being attached
  std::map<std::pair<Rank, SegmentId>, std::shared_ptr<const Attachment>> lent_;
};

}  // namespace gasket
