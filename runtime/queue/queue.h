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
  std::atomic<std::uint32_t> maybe_active{0};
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
  bool is_active() const { return state_ != State::idle; }
  bool has_backlog() const { return state_ == State::backlogged; }

  // With the lock held:

  // While it is idle, a copy through a mapping overtakes nothing.
  bool is_idle() const { return state_.load(std::memory_order_relaxed) == State::idle; }
  bool reserve(std::uint32_t count) {
    if (count > capacity_ - entries()) return false;
    entries_.store(entries() + count, std::memory_order_relaxed);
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

  // These take the lock:

  // The step of gaspi_wait: Status::timeout while requests are unfinished.
  Status try_complete();
  // Its short way, for the queue's usual thread. False if it has done nothing.
  bool try_complete_directly(ThreadSlot& thread) {
    const BiasedLock::OwnerGuard guard(lock_, thread);
    if (!guard || !is_idle() || failed_) return false;
    entries_.store(tagged_entries_, std::memory_order_relaxed);
    return true;
  }
  std::size_t take_tagged(std::span<TaggedCompletion> taken);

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
  enum class State : std::uint8_t { idle, in_flight, backlogged };

  Stream& find_stream(Rank peer);
  bool advance_streams();
  bool hasten();
  void list(Stream& stream);
  void publish(State state);
  void retire(const Request& request, bool succeeded) override;

  BiasedLock lock_;
  std::atomic<State> state_{State::idle};
  bool failed_ = false;
  const std::uint32_t capacity_;
  std::atomic<std::uint32_t> entries_{0};
  std::uint32_t tagged_entries_ = 0;
  Stream* last_stream_ = nullptr;

  const Context context_;
  Stream::Shared shared_;
  std::unordered_map<Rank, Stream> streams_;
  std::vector<Stream*> active_;
  std::vector<Stream*> unsettled_;
  std::vector<TaggedCompletion> tagged_;
};

}  // namespace gasket
