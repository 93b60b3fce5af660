// A stream's bookkeeping. The paths are in stream_paths.cc.
#include "runtime/queue/stream.h"

namespace gasket {

using Kind = Work::Kind;

Request& Stream::append(const Work& work) {
  Request& request = shared_.pool.take(work);
  link(request);
  if (packed_by_all_ != nullptr) follow_other_queues(work);
  return request;
}

// A question on this lane trails the other lanes' messages too.
void Stream::follow_other_queues(const Work& work) {
  const bool may_take_device =
      work.kind == Kind::read ||
      (work.kind == Kind::write && work.size > route_.capabilities.max_packed_write);
  if (!may_take_device || !packed_by_all_->overlaps(work)) return;
  packed_.add(work.remote.id, work.remote_offset, work.size);
  packed_since_fence_ = true;
}

inline void Stream::link(Request& request) {
  (head_ == nullptr ? head_ : tail_->next) = &request;
  tail_ = &request;
  request.peer = peer_;
  ++appended_;
  if (unposted_ == nullptr) unposted_ = &request, held_bytes_ = 0;
  if (request.notifies_here()) last_notifying_read_ = appended_;

  if (request.kind == Kind::write) {
    held_bytes_ += sizeof(Record<WriteRecord>) + request.size;
    needs_flush_ = true;
  } else {
    stop_holding_back();
  }
}

Request* Stream::post_and_append(const Work& work, Operation& operation) {
  Request& request = shared_.pool.take(work);
  if (!post_for(request, operation)) {
    shared_.pool.give_back(request);
    return nullptr;
  }
  link(request);
  request.bytes_posted = request.size;
  unconfirmed_ |= request.kind == Kind::write;
  mark_posted();
  return &request;
}

[[gnu::flatten]] bool Stream::try_send_record(ByteView fixed, ByteView payload, bool needs_flush) {
  needs_flush_ |= needs_flush;
  const bool is_next =
      unposted_ == nullptr && !device_writes_unflushed_ && device_flush_ == nullptr;
  if (!is_next || !is_healthy()) return false;
  const bool sent = hand_over({}, {fixed, payload, is_urgent(fixed)}) == 1;
  unconfirmed_ |= sent;
  return sent;
}

void Stream::send_record(ByteView fixed, ByteView payload, bool needs_flush) {
  if (!try_send_record(fixed, payload, needs_flush)) append_record(fixed, payload);
}

void Stream::send_record_in_company(ByteView fixed, ByteView payload) {
  constexpr std::size_t kFewestInMessage = 32;
  if (payload.size() >= route_.capabilities.max_packed_write / kFewestInMessage) {
    return send_record(fixed, payload, true);
  }
  const std::size_t held = unposted_ != nullptr ? held_bytes_ : 0;
  append_record(fixed, payload);
  held_bytes_ = held + fixed.size() + payload.size();
  needs_flush_ = true;
}

void Stream::append_record(ByteView fixed, ByteView payload) {
  Bytes& record = append({.kind = Kind::record}).record;
  record.assign(fixed.begin(), fixed.end());
  record.insert(record.end(), payload.begin(), payload.end());
}

bool Stream::post_and_retire() {
  const PeerState state = shared_.membership.state(peer_);
  if (state.unreachable()) [[unlikely]] {
    const bool had_work = !idle();
    retire_finished();
    abandon(state.has(PeerState::kLeft) && !state.has(PeerState::kDead));
    return had_work;
  }
  bool moved = retire_finished();
  if (state.has(PeerState::kSuspect)) return moved;
  while (unposted_ != nullptr && post_next()) {
    retire_finished();
    moved = true;
  }
  if (unposted_ == nullptr && awaits_fence()) moved |= post_fence();
  return moved;
}

void Stream::take_answer(const AnswerRecord& answer) {
  if (answer.question <= answered_ || answer.question > asked_) return;
  answered_ = answer.question;
  if (answered_ == asked_ && !packed_since_fence_) packed_.clear();
  if (answered_ == asked_ && packed_by_all_ != nullptr) packed_by_all_->confirm(version_asked_);
  for (Request* request = head_; request != nullptr; request = request->next) {
    if (request->question == answer.question) {
      request->old_value = answer.value;
      if (answer.succeeded == 0) request->failure = Request::Failure::refused;
      return;
    }
    if (request == unposted_) return;
  }
}

// What a device's failure means depends on whether the peer has left, died or lost the link.
bool Stream::may_blame_request() {
  if (!route_.capabilities.maps_memory) shared_.membership.suspect(peer_, {});
  return is_healthy();
}

void Stream::abandon(bool writes_succeed) {
  while (head_ != nullptr) {
    const bool expects_data = head_->kind == Kind::read || head_->kind == Kind::atomic;
    if (expects_data) shared_.membership.miss(peer_);
    retire_head(writes_succeed && !expects_data);
  }
  unposted_ = nullptr;
  if (device_flush_ != nullptr) shared_.pool.give_back(*std::exchange(device_flush_, nullptr));
  needs_flush_ |= unconfirmed_ || answered_ < asked_;
  if (shared_.membership.state(peer_).unreachable()) {
    // The transport is about to be reset, and may never give these back.
    shared_.pool.for_each_orphan([this](Request& orphan) {
      if (orphan.peer == peer_) orphan.local = nullptr;
    });
    answered_ = asked_;
    packed_.clear();
    needs_flush_ = unconfirmed_ = packed_since_fence_ = device_writes_unflushed_ = false;
  }
}

std::uint64_t Stream::flush() {
  if (std::exchange(needs_flush_, false)) append({.kind = Kind::flush});
  return appended_;
}

bool Stream::uses(const Segment& segment) const {
  for (const Request* request = head_; request != nullptr; request = request->next) {
    if (request->local == &segment) return true;
  }
  return false;
}

}  // namespace gasket
