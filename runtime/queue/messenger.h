#pragma once

#include "runtime/queue/queue_set.h"
#include "runtime/queue/short_way.h"

namespace gasket {

// The library's own messages, on the system lane: reliable and ordered per peer. Sending never
// waits, and the caller's bytes are free when it returns. Each user bounds what it has under way.
class Messenger {
 public:
  Messenger(const Routes& routes, QueueSet& queues)
      : routes_(routes), queue_(queues.lane(kSystemLane)) {}

  template <typename Body>
  std::size_t max_payload(Rank peer) const {
    const std::size_t room = routes_.to(peer).capabilities.max_message - sizeof(Record<Body>);
    return room / kRecordAlignment * kRecordAlignment;
  }

  template <typename Body>
  void send(Rank peer, const Body& body, ByteView payload = {}, unsigned argument = 0) {
    send_record(peer, bytes_of(Record(body, payload.size(), argument)), payload);
  }

  void send_record(Rank peer, ByteView fixed, ByteView payload, bool needs_flush = true) {
    const BiasedLock::Guard guard(queue_.lock());
    Stream& stream = queue_.stream_to(peer);
    stream.send_record(fixed, payload, needs_flush);
    queue_.submit(stream);
  }

  // From inside a poll: a short record waits for the end of it, to share a message with others.
  template <typename Body>
  void send_after_poll(Rank peer, const Body& body, ByteView payload, unsigned argument = 0) {
    const Record record(body, payload.size(), argument);
    const BiasedLock::Guard guard(queue_.lock());
    Stream& stream = queue_.stream_to(peer);
    stream.send_record_in_company(bytes_of(record), payload);
    queue_.submit(stream);
  }

  // For bulk data: false, and no copy, while the transport has no room.
  template <typename Body>
  bool try_send(Rank peer, const Body& body, ByteView payload) {
    const BiasedLock::Guard guard(queue_.lock());
    Stream& stream = queue_.stream_to(peer);
    const bool sent = stream.try_send_record(bytes_of(Record(body, payload.size())), payload, true);
    queue_.submit(stream);
    return sent;
  }

  // A notified write from any memory, of any size.
  void write(Rank peer, SegmentName segment, std::uint64_t offset, ByteView data, Notice notice) {
    const std::size_t limit = max_payload<WriteRecord>(peer);
    for (; data.size() > limit; data = data.subspan(limit), offset += limit) {
      send(peer, WriteRecord{segment, offset, {}}, data.first(limit));
    }
    send(peer, WriteRecord{segment, offset, notice}, data);
  }

  [[gnu::always_inline]] Inlined write_inline(Rank peer, SegmentName segment, std::uint64_t offset,
                                              ByteView data) {
    return queue_.write_inline(peer, segment, offset, data);
  }

  // Whether the transport has taken all that was sent to `peer`.
  bool has_sent_all(Rank peer) {
    return queue_.demand() != Demand::service || !queue_.has_backlog_to(peer);
  }

 private:
  const Routes& routes_;
  Queue& queue_;
};

}  // namespace gasket
