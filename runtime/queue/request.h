#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <vector>

#include "runtime/queue/record.h"

namespace gasket {

// Where an atomic's result goes. It outlives a call that times out.
struct AtomicResult {
  std::atomic<Status> status{Status::timeout};
  std::uint64_t old_value = 0;
};

// What a call asks of a stream.
struct Work {
  enum class Kind : std::uint8_t { write, read, atomic, flush, record };

  std::byte* local_address(std::uint64_t offset = 0) const {
    return local->data() + local_offset + offset;
  }

  bool notifies_here() const { return kind == Kind::read && notice; }

  Kind kind = Kind::flush;
  bool ends_operation = true;  // false for all but the last item of a list

  // Writes and reads. A read's notice is set in `local`.
  Segment* local = nullptr;
  std::uint64_t local_offset = 0;
  SegmentName remote{};
  std::uint64_t remote_offset = 0;
  std::uint64_t size = 0;
  Notice notice{};

  // With the operation's last item.
  std::uint64_t tag = 0;
  std::uint32_t tagged_entries = 0;

  // Atomics, on `remote` and `remote_offset`.
  bool compares = false;
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;
  AtomicResult* result = nullptr;
};

// Its address is the cookie of its operations.
struct Request : Work {
  enum class Failure : std::uint8_t { none, refused, device };

  // Under the queue's lock. Nobody else touches a count of 0, which saves a locked instruction.
  void begin_operation() {
    if (operations_under_way.load(std::memory_order_acquire) == 0) {
      operations_under_way.store(1, std::memory_order_relaxed);
    } else {
      ++operations_under_way;
    }
  }

  // From any thread.
  void complete(bool succeeded, std::uint64_t value) {
    if (kind == Kind::atomic) old_value = value;
    if (!succeeded) failure = Failure::device;
    --operations_under_way;
  }

  // Whether its end can stand for that of `work` too.
  bool may_count(const Work& work) const {
    return kind == work.kind && local == work.local && !work.notifies_here();
  }

  // Shows the program that the operation has ended.
  void announce(bool succeeded) const {
    if (notifies_here() && succeeded) notice.store_in(local->notifications());
    if (result == nullptr) return;
    result->old_value = old_value;
    result->status.store(succeeded ? Status::success : Status::error, std::memory_order_release);
  }

  Request* next = nullptr;
  Rank peer = 0;
  Bytes record;
  std::uint64_t bytes_posted = 0;
  std::uint64_t question = 0;  // not finished before this one is answered
  std::uint64_t old_value = 0;
  std::atomic<std::uint32_t> operations_under_way{0};
  std::atomic<Failure> failure{Failure::none};
};

// A queue's requests. Room for a full queue is set aside at the start, and touched as it is needed.
class RequestPool {
 public:
  // A quarter more, for the deque's own blocks.
  explicit RequestPool(std::size_t expected) : memory_(expected * sizeof(Request) * 5 / 4) {}

  Request& take(const Work& work) {
    if (free_ == nullptr) replenish();
    Request& request = *std::exchange(free_, free_->next);
    static_cast<Work&>(request) = work;
    request.next = nullptr;
    request.bytes_posted = request.question = 0;
    request.failure.store(Request::Failure::none, std::memory_order_relaxed);
    return request;
  }

  // A request that a transport still holds is not used again before that lets go of it.
  void give_back(Request& request) {
    constexpr std::size_t kLargestKeptRecord = 4096;
    if (request.record.capacity() > kLargestKeptRecord) request.record = Bytes();
    Request*& list = request.operations_under_way == 0 ? free_ : orphans_;
    request.next = std::exchange(list, &request);
  }

  template <typename Visit>
  void for_each_orphan(Visit visit) {
    reclaim_orphans();
    for (Request* orphan = orphans_; orphan != nullptr; orphan = orphan->next) visit(*orphan);
  }

 private:
  [[gnu::noinline]] void replenish() {
    reclaim_orphans();
    if (free_ == nullptr) free_ = &all_.emplace_back();
  }
  void reclaim_orphans() {
    for (Request* orphan = std::exchange(orphans_, nullptr); orphan != nullptr;) {
      give_back(*std::exchange(orphan, orphan->next));
    }
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::deque<Request> all_{&memory_};
  Request* free_ = nullptr;
  Request* orphans_ = nullptr;
};

}  // namespace gasket
