// How a stream's requests reach their peer.
#include <array>

#include "runtime/memory/copy.h"
#include "runtime/queue/operations.h"
#include "runtime/queue/stream.h"

namespace gasket {
namespace {

constexpr std::size_t kMaxBatch = kMaxListItems + 1;

// The owner holds a copy of what it has been asked for until it is sent.
constexpr std::uint64_t kMaxReadByMessage = std::uint64_t(256) << 10;

AtomicOperation atomic_of(const Request& request) {
  return {request.remote, request.remote_offset, request.compares, request.operand,
          request.expected};
}

}  // namespace

Stream::Choice Stream::choose_path(const Request& request) const {
  using enum Work::Kind;
  const Capabilities& can = route_.capabilities;
  if (request.kind == record) return {Path::message};
  if (request.kind == flush) return {unconfirmed_ ? Path::message : Path::none};
  const bool has_data = request.bytes_posted < request.size;
  if (request.kind != atomic && !has_data && (request.kind == read || !request.notice)) {
    return {Path::none};
  }

  const auto [attachment, gone] = shared_.directory.resolve(peer_, request.remote);
  if (attachment == nullptr) return {gone ? Path::refused : Path::blocked};
  if (request.kind == atomic) {
    if (shared_.routes.agreement().device_atomics) return {Path::device, attachment};
    return {attachment->data != nullptr ? Path::mapped : Path::message, attachment};
  }
  if (!has_data)
    return {attachment->notifications != nullptr ? Path::mapped : Path::message, attachment};
  if (attachment->data != nullptr) return {Path::mapped, attachment};
  const bool packs = request.kind == write && request.size <= can.max_packed_write;
  const bool reaches = attachment->memory != nullptr && request.local->registration(route_);
  return {reaches && !packs ? Path::device : Path::message, attachment};
}

bool Stream::post_next() {
  using enum Work::Kind;
  Request& request = *unposted_;
  const auto [path, attachment] = choose_path(request);
  switch (path) {
    case Path::blocked:
      return false;
    case Path::refused:
      // `advance` deals with a peer that has become unreachable.
      if (shared_.membership.state(peer_).unreachable()) return false;
      request.failure = Request::Failure::refused;
      [[fallthrough]];
    case Path::none:
      // A flush has no question of its own if an earlier one covers it.
      if (request.kind == flush) request.question = asked_;
      break;
    case Path::mapped:
      if (awaits_fence()) return post_fence();
      if (head_ != &request || request.operations_under_way != 0) return false;
      copy_directly(request, *attachment);
      break;
    case Path::device:
      if (request.kind == atomic) return post_atomic(request, *attachment);
      if (awaits_fence() ||
          packed_.overlaps(request.remote.id, request.remote_offset, request.size)) {
        return post_fence();
      }
      if (unlanded_.overlaps(request.remote.id, request.remote_offset + request.bytes_posted,
                             request.size - request.bytes_posted)) {
        if (!device_writes_have_landed()) return false;
        unlanded_.clear();
      }
      return post_batch();
    case Path::message:
      if (!device_writes_have_landed()) return false;
      return request.kind == write || request.kind == record ? post_batch() : ask(request);
  }
  mark_posted();
  return true;
}

void Stream::copy_directly(Request& request, const Attachment& attachment) const {
  if (request.kind == Work::Kind::atomic) {
    request.old_value = atomic_of(request).apply(attachment.data);
    return;
  }
  if (request.bytes_posted < request.size) {
    std::byte* remote = attachment.data + request.remote_offset;
    const bool writes = request.kind == Work::Kind::write;
    copy_in_order(writes ? remote : request.local_address(),
                  writes ? request.local_address() : remote, request.size);
  }
  if (request.kind == Work::Kind::write && request.notice &&
      request.failure == Request::Failure::none) {
    request.notice.store_in(attachment.notifications);
  }
}

// One post: the operations for a run of requests, and a message with the records that follow them.
bool Stream::post_batch() {
  const Capabilities& can = route_.capabilities;
  std::array<Operation, kMaxBatch> operations;
  std::size_t count = 0;
  Cursor cursor{unposted_, unposted_->bytes_posted};
  const auto finishes = [](const Request& request, const Operation& operation) {
    const bool notice_left =
        request.kind == Work::Kind::write && request.notice && !operation.has_immediate;
    return request.bytes_posted + operation.size == request.size && !notice_left;
  };

  RangeSet unlanded = unlanded_;
  while (cursor.request != nullptr && count < operations.size()) {
    Request& request = *cursor.request;
    const auto [path, attachment] = choose_path(request);
    if (path != Path::device || request.kind == Work::Kind::atomic ||
        packed_.overlaps(request.remote.id, request.remote_offset, request.size)) {
      break;
    }
    const Operation& operation = operations[count] =
        transfer_operation(route_, request, request.bytes_posted, *attachment, &request);
    if (!can.ordered) {
      if (unlanded.overlaps(request.remote.id, operation.remote_offset, operation.size)) break;
      if (operation.opcode == Opcode::write) {
        unlanded.add(request.remote.id, operation.remote_offset, operation.size);
      }
    }
    ++count;
    if (!finishes(request, operation)) {
      cursor.offset += operation.size;
      break;
    }
    cursor = {request.next, 0};
  }

  shared_.packet.start(can.max_message);
  const bool message_may_follow = count == 0 || (can.ordered && !can.maps_memory);
  const Cursor end = message_may_follow ? pack(cursor) : cursor;
  if (count == 0 && shared_.packet.empty()) return false;

  // Requests retire in order, so the message's first one waits for the rest.
  Message trailer = shared_.packet.message();
  if (can.acknowledges && lane_ < kMaxQueues && !trailer.empty()) trailer.cookie = cursor.request;
  const std::size_t accepted = post(std::span(operations).first(count), trailer);
  for (const Operation& operation : std::span(operations).first(std::min(accepted, count))) {
    Request& request = *unposted_;
    if (finishes(request, operation)) mark_posted();
    request.bytes_posted += operation.size;
    if (operation.opcode != Opcode::write) continue;
    unconfirmed_ |= !can.maps_memory;
    if (can.ordered) continue;
    if (!std::exchange(device_writes_unflushed_, true) && device_flush_ == nullptr)
      unlanded_.clear();
    unlanded_.add(request.remote.id, operation.remote_offset, operation.size);
  }
  if (accepted > count) commit_packed(end);
  return accepted > 0;
}

// Fills the packet from `cursor` on, and returns where it stopped. Changes no request.
Stream::Cursor Stream::pack(Cursor cursor) {
  constexpr std::size_t kFixed = sizeof(Record<WriteRecord>);
  Packet& packet = shared_.packet;
  while (cursor.request != nullptr) {
    const Request& request = *cursor.request;
    const bool more_follows = request.next != nullptr;
    if (request.kind == Work::Kind::record) {
      if (request.record.size() > packet.room()) break;
      const ByteView record = request.record;
      packet.add(record.first(sizeof(RecordHeader)), record.subspan(sizeof(RecordHeader)),
                 more_follows);
    } else {
      const std::uint64_t left = request.size - cursor.offset;
      const bool only_notice_left = left == 0 && cursor.offset != request.bytes_posted;
      if (request.kind != Work::Kind::write ||
          (!only_notice_left && choose_path(request).path != Path::message)) {
        break;
      }
      // Only a write that no message could hold is split.
      if (kFixed + left > packet.room() && !packet.empty()) break;
      const std::size_t size = std::min<std::uint64_t>(left, packet.room() - kFixed);
      const Record record(WriteRecord{request.remote, request.remote_offset + cursor.offset,
                                      size == left ? request.notice : Notice()},
                          size);
      packet.add(bytes_of(record),
                 size > 0 ? ByteView(request.local_address(cursor.offset), size) : ByteView(),
                 more_follows);
      if (size < left) return {cursor.request, cursor.offset + size};
    }
    cursor = {request.next, 0};
  }
  return cursor;
}

void Stream::commit_packed(Cursor end) {
  unconfirmed_ = true;
  while (unposted_ != nullptr) {
    Request& request = *unposted_;
    const std::uint64_t posted = &request == end.request ? end.offset : request.size;
    if (posted > request.bytes_posted) {
      packed_.add(request.remote.id, request.remote_offset, request.size);
      packed_since_fence_ = true;
      request.bytes_posted = posted;
    }
    if (&request == end.request) break;
    mark_posted();
  }
  if (packed_by_all_ != nullptr && packed_since_fence_) packed_by_all_->add(packed_);
}

bool Stream::post_questions(const Message& message) {
  const std::uint64_t version = packed_by_all_ != nullptr ? packed_by_all_->version() : 0;
  if (post({}, message) == 0) return false;
  version_asked_ = version;
  unconfirmed_ = packed_since_fence_ = false;
  return true;
}

template <typename Body>
bool Stream::post_question(const Body& body) {
  if (!post_questions({bytes_of(Record(body, 0, lane_)), {}})) return false;
  ++asked_;
  return true;
}

// Flushes, and the reads and atomics that the peer's CPU must do.
bool Stream::ask(Request& request) {
  if (request.kind == Work::Kind::read) return ask_for_reads();
  const bool posted = request.kind == Work::Kind::atomic
                          ? post_question(AtomicRecord{asked_ + 1, atomic_of(request)})
                          : post_question(QuestionRecord{asked_ + 1});
  if (!posted) return false;
  request.question = asked_;
  mark_posted();
  return true;
}

// A run of reads in one message. One that takes several pieces is alone with each.
bool Stream::ask_for_reads() {
  constexpr std::uint64_t kOverhead = 256;  // of a read, at its owner
  const auto piece_of = [](const Request& request) {
    return std::min(request.size - request.bytes_posted, kMaxReadByMessage);
  };
  Packet& packet = shared_.packet;
  packet.start(route_.capabilities.max_message);
  std::uint64_t load = answered_ == asked_ ? 0 : read_load_;
  std::uint64_t question = asked_;
  for (const Request* request = unposted_;
       request != nullptr && request->kind == Work::Kind::read &&
       choose_path(*request).path == Path::message && packet.room() >= sizeof(Record<ReadRecord>) &&
       load + piece_of(*request) <= kMaxReadByMessage;
       request = request->next) {
    const ReadRecord read{++question,
                          request->remote,
                          request->remote_offset + request->bytes_posted,
                          request->local->name(),
                          request->local_offset + request->bytes_posted,
                          piece_of(*request)};
    packet.add(bytes_of(Record(read, 0, lane_)), {}, true);
    load += read.size + kOverhead;
  }
  if (packet.empty() || !post_questions(packet.message())) return false;
  read_load_ = load;
  while (asked_ < question) {
    Request& request = *unposted_;
    request.question = ++asked_;
    request.bytes_posted += piece_of(request);
    if (request.bytes_posted == request.size) mark_posted();
  }
  return true;
}

bool Stream::post_atomic(Request& request, const Attachment& attachment) {
  const Operation operation = atomic_operation(request, attachment, &request);
  if (post({&operation, 1}, {}) == 0) return false;
  mark_posted();
  return true;
}

bool Stream::post_fence() {
  return packed_since_fence_ && device_writes_have_landed() &&
         post_question(QuestionRecord{asked_ + 1});
}

bool Stream::device_writes_have_landed() {
  if (device_flush_ != nullptr && device_flush_->operations_under_way == 0) {
    if (device_flush_->failure != Request::Failure::none) {
      shared_.membership.suspect(peer_, {});
      return false;
    }
    shared_.pool.give_back(*std::exchange(device_flush_, nullptr));
  }
  if (device_flush_ == nullptr && device_writes_unflushed_) {
    Operation operation{};
    operation.opcode = Opcode::flush;
    operation.cookie = device_flush_ = &shared_.pool.take({});
    device_writes_unflushed_ = post({&operation, 1}, {}) == 0;
    if (device_writes_unflushed_) shared_.pool.give_back(*std::exchange(device_flush_, nullptr));
  }
  return device_flush_ == nullptr && !device_writes_unflushed_;
}

// An operation may complete, on any thread, before the transport has said that it accepts it.
std::size_t Stream::post(std::span<const Operation> operations, const Message& trailer) {
  const auto request_of = [](const Operation& one) { return static_cast<Request*>(one.cookie); };
  for (const Operation& operation : operations) request_of(operation)->begin_operation();
  auto* const sender = static_cast<Request*>(trailer.cookie);
  if (sender != nullptr) sender->begin_operation();
  const std::size_t accepted = hand_over(operations, trailer);
  if (sender != nullptr && accepted <= operations.size()) --sender->operations_under_way;
  for (const Operation& refused : operations.subspan(std::min(accepted, operations.size()))) {
    --request_of(refused)->operations_under_way;
  }
  return accepted;
}

}  // namespace gasket
