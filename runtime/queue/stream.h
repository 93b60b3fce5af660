#pragma once

#include <atomic>

#include "runtime/config/limits.h"
#include "runtime/memory/directory.h"
#include "runtime/queue/packed_writes.h"
#include "runtime/queue/packet.h"
#include "runtime/queue/range_set.h"
#include "runtime/queue/request.h"

namespace gasket {

// What a stream, or a queue, needs of the threads that poll. Each includes the ones before it.
enum class Demand : std::uint8_t {
  none,
  own_wait,  // requests are under way, and only a wait for them looks at their end
  any_poll,  // a read's notification is to be set
  service,   // there is a backlog, which must move even if the program stays away
};

// Told of each operation that has a tag or has failed, as it leaves its stream, in order.
class Retirement {
 public:
  virtual void retire(const Request& request, bool succeeded) = 0;

 protected:
  ~Retirement() = default;
};

// One queue's requests to one peer, oldest first. It picks each request's path (a copy through a
// mapping, an operation of the device, or a record in a message) and keeps the paths in order.
// It lives under its queue's lock.
//
//   packed    sent inside a message, for the peer's CPU to apply
//   held      a small write that waits for company in a message
//   question  a record that the peer answers once all before it has taken effect
//   flush     a request that ends with such an answer; a *device* flush is the transport's own
//   fence     a question that only clears `packed_`
//   retired   ended, and out of the stream
//   settled   idle, and all that was sent is known to have taken effect
class Stream {
 public:
  // What the streams of a queue share.
  struct Shared {
    Lane lane;
    const Routes& routes;
    Directory& directory;
    Membership& membership;
    PackedWritesByPeer& packed_writes;
    Retirement& retirement;
    RequestPool pool;
    Packet packet{};
  };

  Stream(Shared& shared, Rank peer, const Route& route)
      : shared_(shared),
        peer_(peer),
        lane_(shared.lane),
        route_(route),
        transport_(*route.transport),
        peer_flags_(shared.membership.flags_of(peer)),
        longest_whole_(route.capabilities.ordered && !route.capabilities.maps_memory
                           ? route.capabilities.max_transfer
                           : 0),
        packed_by_all_(route.capabilities.max_packed_write != 0 ? &shared.packed_writes.to(peer)
                                                                : nullptr) {}

  Rank peer() const { return peer_; }
  const Route& route() const { return route_; }
  bool is_healthy() const { return PeerState(peer_flags_).healthy(); }
  bool is_clear() const { return unposted_ == nullptr && is_healthy(); }

  Request& append(const Work& work);
  void notify_after_last(Notice notice) {
    tail_->notice = notice;
    if (tail_->notifies_here()) last_notifying_read_ = appended_;
  }

  // For the short way, on a stream that is clear. What the transport refuses leaves no trace.
  bool takes_whole(const Work& work, const Operation& operation) const;
  [[gnu::always_inline]] bool post_inline(const Operation& operation) {
    if (hand_over({&operation, 1}, kNoMessage) == 0) return false;
    return needs_flush_ = unconfirmed_ = true;
  }
  Request* post_and_append(const Work& work, Operation& operation);
  // `request` is posted already, and nothing has been flushed since.
  [[gnu::always_inline]] bool post_for(Request& request, Operation& operation) {
    request.begin_operation();
    operation.cookie = &request;
    if (hand_over({&operation, 1}, kNoMessage) != 0) return true;
    --request.operations_under_way;
    return false;
  }
  bool holds_only(const Request& request) const { return head_ == &request && tail_ == &request; }

  // Posts a record at once if nothing is ahead of it. If that fails, `send_record` appends a copy.
  bool try_send_record(ByteView fixed, ByteView payload, bool needs_flush);
  void send_record(ByteView fixed, ByteView payload, bool needs_flush);

  // As `send_record`, but a short record waits for company, as a small write does.
  void send_record_in_company(ByteView fixed, ByteView payload);

  // Posts and retires what it can, or abandons it if the peer is unreachable. Returns whether
  // anything moved.
  bool advance() { return is_clear() && !awaits_fence() ? retire_finished() : post_and_retire(); }
  void request_completion() {
    if (is_healthy()) transport_.request_completion(lane_, peer_);
  }
  void take_answer(const AnswerRecord& answer);

  // Ends every request now. With `writes_succeed`, only those that expect something back fail.
  void abandon(bool writes_succeed);

  // Appends a flush unless one already covers everything. It is over when `retired` reaches the
  // result.
  std::uint64_t flush();
  std::uint64_t retired() const { return retired_.load(std::memory_order_acquire); }

  bool idle() const { return head_ == nullptr && !awaits_fence(); }
  bool has_backlog() const {
    return unposted_ != nullptr || (awaits_fence() && packed_since_fence_);
  }
  Demand demand() const {
    if (idle()) return Demand::none;
    if (has_backlog()) return Demand::service;
    return retired() < last_notifying_read_ ? Demand::any_poll : Demand::own_wait;
  }
  bool settled() const { return idle() && !needs_flush_; }
  bool uses(const Segment& segment) const;

  // Whether all of the backlog is small writes that may wait a moment for company.
  bool may_hold_back() const { return held_bytes_ < route_.capabilities.max_packed_write; }
  void stop_holding_back() { held_bytes_ = route_.capabilities.max_packed_write; }

  // For its queue's lists.
  bool listed_active = false;
  bool listed_unsettled = false;

 private:
  static constexpr Message kNoMessage{};

  enum class Path { blocked, refused, none, mapped, device, message };
  struct Choice {
    Path path;
    const Attachment* attachment = nullptr;
  };
  // The first byte that is not yet posted.
  struct Cursor {
    Request* request;
    std::uint64_t offset;
  };

  void link(Request& request);
  void follow_other_queues(const Work& work);
  bool post_and_retire();
  Choice choose_path(const Request& request) const;
  void append_record(ByteView fixed, ByteView payload);
  bool post_next();
  void copy_directly(Request& request, const Attachment& attachment) const;
  bool post_batch();
  Cursor pack(Cursor cursor);
  void commit_packed(Cursor end);
  bool ask(Request& request);
  bool ask_for_reads();
  bool post_atomic(Request& request, const Attachment& attachment);
  bool post_fence();
  bool device_writes_have_landed();
  std::size_t post(std::span<const Operation> operations, const Message& trailer);
  std::size_t hand_over(std::span<const Operation> operations, const Message& trailer) {
    remote_order::release();
    return transport_.post(lane_, peer_, operations, trailer);
  }
  template <typename Body>
  bool post_question(const Body& body);
  bool post_questions(const Message& message);

  bool retire_finished() {
    bool moved = false;
    while (head_ != unposted_ && head_->operations_under_way == 0 && head_->question <= answered_) {
      const Request::Failure failure = head_->failure;
      if (failure == Request::Failure::device && !may_blame_request()) break;
      retire_head(failure == Request::Failure::none);
      moved = true;
    }
    return moved;
  }
  [[gnu::cold]] bool may_blame_request();
  void retire_head(bool succeeded) {
    Request& request = *std::exchange(head_, head_->next);
    operation_failed_ |= !succeeded;
    if (request.ends_operation) {
      const bool failed = std::exchange(operation_failed_, false);
      request.announce(!failed);
      if (failed || request.tag != 0) shared_.retirement.retire(request, !failed);
    }
    shared_.pool.give_back(request);
    retired_.store(retired_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  void mark_posted() { unposted_ = unposted_->next; }

  // Where memory is mapped, later work bypasses messages, and completion means delivery.
  bool awaits_fence() const { return route_.capabilities.maps_memory && !packed_.empty(); }

  Shared& shared_;
  const Rank peer_;
  const Lane lane_;
  const Route& route_;
  Transport& transport_;
  const std::atomic<std::uint8_t>& peer_flags_;
  const std::size_t longest_whole_;    // of the transfers that may take the short way
  PackedWrites* const packed_by_all_;  // null unless the route packs writes by choice

  Request* head_ = nullptr;
  Request* tail_ = nullptr;
  Request* unposted_ = nullptr;
  std::uint64_t appended_ = 0;
  std::atomic<std::uint64_t> retired_{0};
  std::uint64_t last_notifying_read_ = 0;
  std::size_t held_bytes_ = 0;
  bool operation_failed_ = false;

  // Something has been appended, or posted, whose effect at the peer nobody has asked about.
  bool needs_flush_ = false;
  bool unconfirmed_ = false;
  std::uint64_t asked_ = 0;
  std::uint64_t answered_ = 0;
  std::uint64_t read_load_ = 0;  // put on the peer since it had last answered everything

  // The peer's CPU applies packed writes, possibly after a device has applied later ones. So
  // nothing else may touch these ranges before a question has been answered.
  RangeSet packed_;
  bool packed_since_fence_ = false;
  std::uint64_t version_asked_ = 0;  // of `packed_by_all_`, at the last question

  // For a transport that is not `ordered`.
  bool device_writes_unflushed_ = false;
  RangeSet unlanded_;  // a later write or read there could overtake
  Request* device_flush_ = nullptr;
};

}  // namespace gasket
