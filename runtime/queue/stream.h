#pragma once

#include <atomic>

#include "runtime/config/limits.h"
#include "runtime/memory/directory.h"
#include "runtime/queue/packet.h"
#include "runtime/queue/range_set.h"
#include "runtime/queue/request.h"

namespace gasket {

// Told of each request as it leaves its stream, in order.
class Retirement {
 public:
  virtual void retire(const Request& request, bool succeeded) = 0;

 protected:
  ~Retirement() = default;
};

// One queue's requests to one peer, oldest first. It picks each request's path (a copy through a
// mapping, an operation of the device, or a record in a message) and keeps the paths in order.
// It lives under its queue's lock.
class Stream {
 public:
  // What the streams of a queue share.
  struct Shared {
    Lane lane;
    const Routes& routes;
    Directory& directory;
    Membership& membership;
    Retirement& retirement;
    RequestPool pool;
    Packet packet{};
  };

  Stream(Shared& shared, Rank peer, const Route& route)
      : shared_(shared), peer_(peer), route_(route) {}

  Rank peer() const { return peer_; }

  Request& append(const Work& work);

  // Posts a record at once if nothing is ahead of it. If that fails, `send_record` appends a copy.
  bool try_send_record(ByteView fixed, ByteView payload, bool needs_flush);
  void send_record(ByteView fixed, ByteView payload, bool needs_flush);

  // Appends a copy that waits for company, as a small write does.
  bool may_hold(std::size_t size) const { return size < route_.capabilities.max_packed_write / 32; }
  void hold_record(ByteView fixed, ByteView payload);

  // Posts and retires what it can. Returns whether anything moved.
  bool advance();
  void request_completion();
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
  bool settled() const { return idle() && !needs_flush_; }
  bool uses(const Segment& segment) const;

  // Whether all of the backlog is small writes that may wait a moment for company.
  bool may_hold_back() const { return held_bytes_ < route_.capabilities.max_packed_write; }
  void stop_holding_back() { held_bytes_ = route_.capabilities.max_packed_write; }

  // For its queue's lists.
  bool listed_active = false;
  bool listed_unsettled = false;

 private:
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

  Choice choose_path(const Request& request) const;
  void append_record(ByteView fixed, ByteView payload);
  bool post_next();
  void copy_directly(Request& request, const Attachment& attachment) const;
  bool post_batch();
  Operation operation_for(Request& request, const Attachment& attachment) const;
  Cursor pack(Cursor cursor);
  void commit_packed(Cursor end);
  bool ask(Request& request);
  bool post_atomic(Request& request, const Attachment& attachment);
  bool post_fence();
  bool device_writes_have_landed();
  std::size_t post(std::span<const Operation> operations, const Message& trailer);
  template <typename Body>
  bool post_question(const Body& body);

  bool retire_finished();
  void retire_head(bool succeeded);
  void mark_posted() { unposted_ = unposted_->next; }

  // Where memory is mapped, later work bypasses messages, and completion means delivery.
  bool awaits_fence() const { return route_.capabilities.maps_memory && !packed_.empty(); }

  Shared& shared_;
  const Rank peer_;
  const Route& route_;

  Request* head_ = nullptr;
  Request* tail_ = nullptr;
  Request* unposted_ = nullptr;
  std::uint64_t appended_ = 0;
  std::atomic<std::uint64_t> retired_{0};
  std::size_t held_bytes_ = 0;
  bool operation_failed_ = false;

  // Something has been appended, or posted, whose effect at the peer nobody has asked about.
  bool needs_flush_ = false;
  bool unconfirmed_ = false;
  std::uint64_t asked_ = 0;
  std::uint64_t answered_ = 0;

  // The peer's CPU applies packed writes, possibly after a device has applied later ones. So
  // nothing else may touch these ranges before a question has been answered.
  RangeSet packed_;
  bool packed_since_fence_ = false;

  // For a transport that is not `ordered`.
  bool device_writes_unflushed_ = false;
  RangeSet unlanded_;  // a later write or read there could overtake
  Request* device_flush_ = nullptr;
};

}  // namespace gasket
