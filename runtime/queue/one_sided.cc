#include "runtime/queue/one_sided.h"

#include <array>

namespace gasket {

Status OneSided::check(Rank peer, const Transfer& transfer, Ends& ends) const {
  if (transfer.size > max_transfer_) return Status::bad_transfer_size;
  ends.local = segments_.find(transfer.local_segment);
  if (ends.local == nullptr) return Status::bad_segment;
  if (!fits(transfer.local_offset, transfer.size, ends.local->size()))
    return Status::bad_local_offset;
  const std::optional<SegmentDescriptor> remote =
      directory_.describe(peer, transfer.remote_segment);
  if (!remote) return Status::bad_segment;
  ends.remote = remote->name;
  return fits(transfer.remote_offset, transfer.size, remote->size) ? Status::success
                                                                   : Status::bad_remote_offset;
}

Status OneSided::check(Work::Kind kind, Rank peer, const Announcement& announcement,
                       Ends& ends) const {
  if (kind == Work::Kind::read) {
    ends.local = segments_.find(announcement.segment);
    if (ends.local == nullptr) return Status::bad_segment;
  } else {
    const std::optional<SegmentDescriptor> remote = directory_.describe(peer, announcement.segment);
    if (!remote) return Status::bad_segment;
    ends.remote = remote->name;
  }
  return check(announcement.notice);
}

Status OneSided::post(Work::Kind kind, std::uint8_t queue_id, Rank peer,
                      std::span<const Transfer> transfers, const Announcement* announcement,
                      std::uint64_t tag) const {
  Queue* queue = queues_.find(queue_id);
  if (queue == nullptr) return Status::bad_queue;
  if (peer >= ranks_) return Status::bad_rank;

  const BiasedLock::Guard guard(queue->lock());
  std::array<Ends, kMaxListItems> ends;
  std::uint32_t entries = 0;
  for (std::size_t item = 0; item < transfers.size(); ++item) {
    const Status status = check(peer, transfers[item], ends[item]);
    if (status != Status::success) return status;
    if (transfers[item].size != 0) ++entries;
  }
  Ends announced{};
  if (announcement != nullptr) {
    const Status status = check(kind, peer, *announcement, announced);
    if (status != Status::success) return status;
  }
  if (entries == 0 && announcement == nullptr && tag == 0) return Status::success;
  entries = std::max(entries, 1U);
  if (!queue->reserve(entries)) return Status::queue_full;

  Stream& stream = queue->stream_to(peer);
  const auto append = [&](const Transfer& transfer, const Ends& between) {
    return &stream.append({.kind = kind,
                           .ends_operation = false,
                           .local = between.local,
                           .local_offset = transfer.local_offset,
                           .remote = between.remote,
                           .remote_offset = transfer.remote_offset,
                           .size = transfer.size});
  };
  Request* last = nullptr;
  for (std::size_t item = 0; item < transfers.size(); ++item) {
    if (transfers[item].size != 0) last = append(transfers[item], ends[item]);
  }
  // The notice rides on the last request if that has its segment, and else gets one of its own.
  if (last == nullptr ||
      (announcement != nullptr && (kind == Work::Kind::read ? last->local != announced.local
                                                            : last->remote != announced.remote))) {
    last = append({}, announced);
  }
  last->ends_operation = true;
  if (announcement != nullptr) stream.notify_after_last(announcement->notice);
  if (tag != 0) {
    last->tag = tag;
    queue->mark_tagged(last->tagged_entries = entries);
  }
  if (announcement != nullptr || tag != 0) stream.stop_holding_back();
  queue->submit(stream);
  return Status::success;
}

}  // namespace gasket
