#pragma once

#include <atomic>
#include <functional>
#include <unordered_map>
#include <vector>

#include "runtime/queue/stream.h"
#include "runtime/sync/biased_lock.h"

namespace gasket {

// The program's queues take the first lanes.
inline constexpr Lane kAtomicLane = kMaxQueues;
inline constexpr Lane kSystemLane = kMaxQueues + 1;
static_assert(kSystemLane < kLaneCount);

// One bit for each lane. A queue sets its bit when it finds it clear, and it is cleared seldom, so
// queues do not fight over this line.
struct alignas(kCacheSeparation) QueueHints {
  std::atomic<std::uint32_t> maybe_needs_polls{0};
  std::atomic<std::uint32_t> maybe_unsettled{0};
};

// A flush under way.
class FlushMarks {
 public:
  void add(const Stream& stream, std::uint64_t position) { marks_.emplace_back(&stream, position); }

  bool reached() {
    std::erase_if(marks_, [](const auto& mark) { return mark.first->retired() >= mark.second; });
    return marks_.empty();
  }

  // Falls as the flush advances.
  std::uint64_t requests_left() const;
  Rank first_peer() const { return marks_.front().first->peer(); }

 private:
  std::vector<std::pair<const Stream*, std::uint64_t>> marks_;
};

enum class Inlined { posted, not_yet, never };

// A lane's streams, its accounting, and the lock over both.
class alignas(kCacheSeparation) Queue final : Retirement {
 public:
  struct Context {
    Progress& progress;
    Channel& channel;
    Membership& membership;
    const Routes& routes;
    Directory& directory;
    QueueHints& hints;
    PackedWritesByPeer& packed_writes;
  };
  struct TaggedCompletion {
    std::uint64_t tag;
    std::uint32_t entries;
    bool succeeded;
  };
  using PeerFilter = std::function<bool(Rank)>;

  Queue(const Context& context, Lane lane, std::uint32_t capacity);

  BiasedLock& lock() { return lock_; }
  std::uint32_t entries() const { return entries_.load(std::memory_order_relaxed); }
  Demand demand() const { return demand_; }

  // With the lock held:

  // While it is idle, a copy through a mapping overtakes nothing.
  bool is_idle() const { return demand_.load(std::memory_order_relaxed) == Demand::none; }

  bool reserve(std::uint32_t count) {
    if (!has_room(count)) return false;
    take_entries(count);
    return true;
  }
  // These stay in use until their operation's completion is taken.
  void mark_tagged(std::uint32_t count) { tagged_entries_ += count; }
  Stream& stream_to(Rank peer) {
    return last_stream_ != nullptr && last_stream_->peer() == peer ? *last_stream_
                                                                   : find_stream(peer);
  }
  // After appending to a stream.
  void submit(Stream& stream);

  // The short way (short_way.h), for work that is one operation of the device and has nothing ahead
  // of it. False or null, having done nothing, for any other.
  bool try_transfer(Rank peer, const Work& work, const Attachment& attachment);
  // Before it unlocks, the caller sees the request end, or calls `deliver_later`.
  Request* try_atomic(Rank peer, const Work& work, const Attachment& attachment);
  void deliver_later(Request& atomic, AtomicResult& result) {
    atomic.result = &result;
    tally_ = {};
  }

  // These take the lock:

  // The step of gaspi_wait: Status::timeout while requests are unfinished.
  Status try_complete();
  // Its short way, for the queue's usual thread. False if the general way must follow.
  template <bool kPolls>
  bool try_complete_directly(ThreadSlot& thread) {
    const BiasedLock::OwnerGuard guard(lock_, thread);
    if (!guard || !(kPolls ? finishes() : is_idle()) || failed_) return false;
    entries_.store(tagged_entries_, std::memory_order_relaxed);
    return true;
  }
  std::size_t take_tagged(std::span<TaggedCompletion> taken);

  // From any memory and past any backlog, on a route that takes so much inline.
  Inlined write_inline(Rank peer, SegmentName segment, std::uint64_t offset, ByteView data);

  bool advance();
  void request_completion();
  void flush(const PeerFilter& includes, FlushMarks& marks);
  void take_answer(Rank peer, const AnswerRecord& answer);
  bool uses(const Segment& segment);
  bool has_backlog_to(Rank peer);
  bool has_failed();
  void abandon(Rank peer);
  void purge();

 private:
  // The queue's only request, posted by the short way. Further operations like it are counted on
  // it, and gaspi_wait looks only at that count, so it may outlast them all. To everything else it
  // is an ordinary request, and whatever appends or retires one ends the tally.
  struct Tally {
    Stream* stream = nullptr;
    Request* request = nullptr;
  };

  bool has_room(std::uint32_t count) const { return count <= capacity_ - entries(); }
  void take_entries(std::uint32_t count) {
    entries_.store(entries() + count, std::memory_order_relaxed);
  }
  Stream& find_stream(Rank peer);
  Request* post_counted(Stream& stream, const Work& work, Operation& operation);
  Request* post_as_request(Stream& stream, const Work& work, Operation& operation);
  bool advance_streams();

  // These push for completion, and return whether everything has ended.
  bool hasten();
  [[gnu::always_inline]] bool finishes() {
    if (is_idle()) return true;
    if (tally_.request == nullptr) return hasten();
    tally_.stream->request_completion();
    if (tally_.request->operations_under_way != 0) return false;
    return tally_.request->failure == Request::Failure::none || hasten();
  }

  void list(Stream& stream);
  void list_unsettled(Stream& stream);
  void publish(Demand demand);
  void retire(const Request& request, bool succeeded) override;

  BiasedLock lock_;
  std::atomic<Demand> demand_{Demand::none};
  bool failed_ = false;
  const std::uint32_t capacity_;
  std::atomic<std::uint32_t> entries_{0};
  std::uint32_t tagged_entries_ = 0;
  Stream* last_stream_ = nullptr;
  Tally tally_;

  const Context context_;
  Stream::Shared shared_;
  std::unordered_map<Rank, Stream> streams_;
  std::vector<Stream*> active_;
  std::vector<Stream*> unsettled_;
  std::vector<TaggedCompletion> tagged_;
};

}  // namespace gasket
