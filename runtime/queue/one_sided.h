#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "runtime/memory/segment_table.h"
#include "runtime/queue/queue_set.h"

namespace gasket {

struct Transfer {
  std::uint8_t local_segment;
  std::uint64_t local_offset;
  std::uint8_t remote_segment;
  std::uint64_t remote_offset;
  std::uint64_t size;
};

// In the peer's segment after writes; in this rank's after reads.
struct Announcement {
  std::uint8_t segment;
  Notice notice;
};

// Writes, reads and notifications: checks them, and copies at once where nothing is in the way and
// the peer's memory is mapped. The rest joins the peer's stream.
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

  // Posts all of it or nothing. Inlined, so that each call of the API keeps only its own case.
  // There are at most `kMaxItems` transfers.
  template <Work::Kind kKind, std::size_t kMaxItems>
  [[gnu::always_inline]] Status post(std::uint8_t queue_id, Rank peer,
                                     std::span<const Transfer> transfers,
                                     const Announcement* announcement,
                                     std::uint64_t tag = 0) const {
    Queue* queue = queues_.find(queue_id);
    if (queue == nullptr) [[unlikely]]
      return Status::bad_queue;
    if (peer >= ranks_) [[unlikely]]
      return Status::bad_rank;

    const BiasedLock::Guard guard(queue->lock());
    bool direct = queue->is_idle() && tag == 0;
    std::uint32_t entries = 0;
    std::array<Ends, kMaxItems> ends;
    for (std::size_t item = 0; item < transfers.size(); ++item) {
      const Status status = check(peer, transfers[item], ends[item]);
      if (status != Status::success) [[unlikely]]
        return status;
      direct &= ends[item].remote.data != nullptr;
      entries += transfers[item].size != 0 ? 1 : 0;
    }
    Ends announced{};
    if (announcement != nullptr) {
      // Often the transfer has just found this segment.
      const bool known = kMaxItems == 1 && transfers.size() == 1;
      const Status status =
          check<kKind>(peer, *announcement, known ? &ends[0] : nullptr, announced);
      if (status != Status::success) [[unlikely]]
        return status;
      direct &= kKind == Work::Kind::read || announced.remote.notifications != nullptr;
    }
    if (entries == 0 && (announcement != nullptr || tag != 0)) entries = 1;
    if (!queue->reserve(entries)) [[unlikely]]
      return Status::queue_full;

    if (direct) [[likely]] {
      for (std::size_t item = 0; item < transfers.size(); ++item)
        copy<kKind>(transfers[item], ends[item]);
      if (announcement != nullptr) announce<kKind>(announcement->notice, announced);
      return Status::success;
    }

    Stream& stream = queue->stream_to(peer);
    Request* last = nullptr;
    for (std::size_t item = 0; item < transfers.size(); ++item) {
      if (transfers[item].size != 0) last = &append(stream, kKind, transfers[item], ends[item]);
    }
    if (entries != 0) {
      finish(*queue, stream, kKind, last, announcement != nullptr ? announcement->notice : Notice(),
             announced, tag, entries);
    }
    return Status::success;
  }

  // A segment of a peer, whether or not it is attached yet.
  struct Remote {
    SegmentDescriptor descriptor;
    std::byte* data;
    Notification* notifications;
  };
  [[gnu::always_inline]] bool find(Rank peer, SegmentId id, Remote& remote) const {
    if (const Attachment* attachment = directory_.attachment(peer, id)) [[likely]] {
      remote = {attachment->descriptor, attachment->data, attachment->notifications};
      return true;
    }
    const std::optional<SegmentDescriptor> descriptor = directory_.describe(peer, id);
    remote = {descriptor.value_or(SegmentDescriptor{}), nullptr, nullptr};
    return descriptor.has_value();
  }

 private:
  struct Ends {
    Segment* local;
    Remote remote;
  };

  [[gnu::always_inline]] Status check(Rank peer, const Transfer& transfer, Ends& ends) const {
    if (transfer.size > max_transfer_) return Status::bad_transfer_size;
    ends.local = segments_.find(SegmentId(transfer.local_segment));
    if (ends.local == nullptr) return Status::bad_segment;
    if (!fits(transfer.local_offset, transfer.size, ends.local->size())) {
      return Status::bad_local_offset;
    }
    if (!find(peer, transfer.remote_segment, ends.remote)) return Status::bad_segment;
    return fits(transfer.remote_offset, transfer.size, ends.remote.descriptor.size)
               ? Status::success
               : Status::bad_remote_offset;
  }

  template <Work::Kind kKind>
  [[gnu::always_inline]] Status check(Rank peer, const Announcement& announcement,
                                      const Ends* known, Ends& ends) const {
    if (known != nullptr) {
      ends = *known;
    } else if (kKind == Work::Kind::read) {
      ends.local = segments_.find(SegmentId(announcement.segment));
      if (ends.local == nullptr) return Status::bad_segment;
    } else if (!find(peer, announcement.segment, ends.remote)) {
      return Status::bad_segment;
    }
    if (announcement.notice.id >= notification_count_) return Status::bad_notification_id;
    return announcement.notice ? Status::success : Status::bad_notification_value;
  }

  template <Work::Kind kKind>
  [[gnu::always_inline]] static void copy(const Transfer& transfer, const Ends& ends) {
    std::byte* local = ends.local->data() + transfer.local_offset;
    std::byte* remote = ends.remote.data + transfer.remote_offset;
    std::byte* to = kKind == Work::Kind::write ? remote : local;
    const std::byte* from = kKind == Work::Kind::write ? local : remote;
    if (transfer.size == 8) {
      std::memmove(to, from, 8);
    } else {
      std::memmove(to, from, transfer.size);
    }
  }

  template <Work::Kind kKind>
  [[gnu::always_inline]] static void announce(Notice notice, const Ends& ends) {
    Notification* notifications =
        kKind == Work::Kind::write ? ends.remote.notifications : ends.local->notifications();
    notifications[notice.id].store(notice.value, std::memory_order_release);
  }

  [[gnu::always_inline]] static Request& append(Stream& stream, Work::Kind kind,
                                                const Transfer& transfer, const Ends& ends) {
    return stream.append({.kind = kind,
                          .ends_operation = false,
                          .local = ends.local,
                          .local_offset = transfer.local_offset,
                          .remote = ends.remote.descriptor.name,
                          .remote_offset = transfer.remote_offset,
                          .size = transfer.size});
  }

  // The notice rides on the last request if that has its segment, and else gets one of its own.
  [[gnu::always_inline]] static void finish(Queue& queue, Stream& stream, Work::Kind kind,
                                            Request* last, Notice notice, const Ends& announced,
                                            std::uint64_t tag, std::uint32_t entries) {
    const bool rides = last != nullptr && (kind == Work::Kind::read
                                               ? last->local == announced.local
                                               : last->remote == announced.remote.descriptor.name);
    if (last == nullptr || (notice && !rides)) last = &append(stream, kind, {}, announced);
    last->ends_operation = true;
    last->notice = notice;
    if (tag != 0) {
      last->tag = tag;
      queue.mark_tagged(last->tagged_entries = entries);
    }
    if (notice || tag != 0) stream.stop_holding_back();
    queue.submit(stream);
  }

  const Rank ranks_;
  const std::uint32_t notification_count_;
  const std::uint64_t max_transfer_;
  const std::uint32_t max_list_;
  const SegmentTable& segments_;
  const Directory& directory_;
  const QueueSet& queues_;
};

}  // namespace gasket
