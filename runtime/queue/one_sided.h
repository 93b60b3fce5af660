#pragma once

#include "runtime/memory/copy.h"
#include "runtime/memory/segment_table.h"
#include "runtime/queue/queue_set.h"
#include "runtime/queue/short_way.h"

namespace gasket {

struct Transfer {
  std::uint8_t local_segment;
  std::uint64_t local_offset;
  std::uint8_t remote_segment;
  std::uint64_t remote_offset;
  std::uint64_t size;
};

// A Notice and the segment that it is set in: the peer's after writes, this rank's after reads.
struct Announcement {
  std::uint8_t segment;
  Notice notice;
};

// Writes, reads and notifications.
class OneSided {
 public:
  OneSided(const Job& job, const Limits& limits, const SegmentTable& segments,
           const Directory& directory, const QueueSet& queues)
      : ranks_(job.size()),
        notification_count_(limits.notifications),
        max_transfer_(limits.transfer_bytes),
        max_list_(std::min(limits.list_items, limits.queue_entries)),
        segments_(segments),
        directory_(directory),
        queues_(queues) {}

  bool accepts_list_of(std::uint32_t items) const { return items >= 1 && items <= max_list_; }

  // Checks all of it, and posts all of it or nothing. At most kMaxListItems transfers.
  Status post(Work::Kind kind, std::uint8_t queue_id, Rank peer,
              std::span<const Transfer> transfers, const Announcement* announcement,
              std::uint64_t tag) const;

  // The short way, for a valid operation from the queue's usual thread: a copy and a store if the
  // memory is mapped and the queue idle, or else one operation of a device. Returns false, having
  // done nothing, for anything else. Either pointer may be null; if both are given they name the
  // same segment.
  template <Work::Kind kKind>
  [[gnu::always_inline]] bool try_directly(ThreadSlot& thread, std::uint8_t queue_id, Rank peer,
                                           const Transfer* transfer,
                                           const Announcement* announcement) const {
    constexpr bool kWrites = kKind == Work::Kind::write;
    Queue* queue = queues_.find(queue_id);
    if (queue == nullptr || peer >= ranks_) return false;
    const BiasedLock::OwnerGuard guard(queue->lock(), thread);
    if (!guard) return false;

    const Attachment* remote = directory_.attachment(
        peer, transfer != nullptr ? transfer->remote_segment : announcement->segment);
    if (remote == nullptr) return false;
    Segment* local = nullptr;
    if (transfer != nullptr) {
      local = segments_.find(transfer->local_segment);
      if (local == nullptr || transfer->size == 0 || transfer->size > max_transfer_ ||
          !fits(transfer->local_offset, transfer->size, local->size()) ||
          !fits(transfer->remote_offset, transfer->size, remote->descriptor.size)) {
        return false;
      }
    }
    if (announcement != nullptr && check(announcement->notice) != Status::success) return false;

    if (remote->data == nullptr) [[unlikely]] {
      return transfer != nullptr &&
             queue->try_transfer(
                 peer,
                 {.kind = kKind,
                  .local = local,
                  .local_offset = transfer->local_offset,
                  .remote = remote->descriptor.name,
                  .remote_offset = transfer->remote_offset,
                  .size = transfer->size,
                  .notice = announcement != nullptr ? announcement->notice : Notice()},
                 *remote);
    }
    if (!queue->is_idle() || !queue->reserve(1)) return false;
    if (transfer != nullptr) {
      std::byte* here = local->data() + transfer->local_offset;
      std::byte* there = remote->data + transfer->remote_offset;
      copy_in_order(kWrites ? there : here, kWrites ? here : there, transfer->size);
    }
    if (announcement != nullptr) {
      announcement->notice.store_in(kWrites ? remote->notifications : local->notifications());
    }
    return true;
  }

 private:
  Status check(Notice notice) const {
    if (notice.id >= notification_count_) return Status::bad_notification_id;
    return notice ? Status::success : Status::bad_notification_value;
  }
  struct Ends {
    Segment* local;
    SegmentName remote;
  };
  Status check(Rank peer, const Transfer& transfer, Ends& ends) const;
  Status check(Work::Kind kind, Rank peer, const Announcement& announcement, Ends& ends) const;

  const Rank ranks_;
  const std::uint32_t notification_count_;
  const std::uint64_t max_transfer_;
  const std::uint32_t max_list_;
  const SegmentTable& segments_;
  const Directory& directory_;
  const QueueSet& queues_;
};

}  // namespace gasket
