// From a queue to its device without a detour, for work that is a single operation.
#pragma once

#include "runtime/queue/operations.h"
#include "runtime/queue/queue.h"

namespace gasket {

[[gnu::always_inline]] inline bool Stream::takes_whole(const Work& work,
                                                       const Operation& operation) const {
  if (!is_clear() || work.size > longest_whole_ || operation.local_memory == nullptr ||
      operation.remote_memory == nullptr) {
    return false;
  }
  if (work.kind == Work::Kind::write && (work.size <= route_.capabilities.max_packed_write ||
                                         (work.notice && !operation.has_immediate))) {
    return false;
  }
  if (packed_by_all_ != nullptr && packed_by_all_->overlaps(work)) return false;
  return packed_.empty() || !packed_.overlaps(work.remote.id, work.remote_offset, work.size);
}

[[gnu::always_inline]] inline Request* Queue::post_counted(Stream& stream, const Work& work,
                                                           Operation& operation) {
  if (tally_.stream != &stream || !tally_.request->may_count(work)) {
    return post_as_request(stream, Work(work), operation);
  }
  return stream.post_for(*tally_.request, operation) ? tally_.request : nullptr;
}

[[gnu::always_inline]] inline bool Queue::try_transfer(Rank peer, const Work& work,
                                                       const Attachment& attachment) {
  Stream& stream = stream_to(peer);
  Operation operation = transfer_operation(stream.route(), work, 0, attachment, nullptr);
  if (!has_room(1) || !stream.takes_whole(work, operation)) return false;
  if (!post_counted(stream, work, operation)) return false;
  take_entries(1);
  return true;
}

[[gnu::always_inline]] inline Request* Queue::try_atomic(Rank peer, const Work& work,
                                                         const Attachment& attachment) {
  Stream& stream = stream_to(peer);
  Operation operation = atomic_operation(work, attachment, nullptr);
  return stream.is_clear() ? post_counted(stream, work, operation) : nullptr;
}

[[gnu::always_inline]] inline Inlined Queue::write_inline(Rank peer, SegmentName segment,
                                                          std::uint64_t offset, ByteView data) {
  const BiasedLock::Guard guard(lock_);
  Stream& stream = stream_to(peer);
  const auto [attachment, gone] = context_.directory.resolve(peer, segment);
  if (gone || (attachment != nullptr && attachment->memory == nullptr)) return Inlined::never;
  if (attachment == nullptr || !stream.is_healthy()) return Inlined::not_yet;
  if (!stream.post_inline(inline_operation(data, *attachment, offset))) return Inlined::not_yet;
  if (!stream.listed_unsettled) list_unsettled(stream);
  return Inlined::posted;
}

}  // namespace gasket
