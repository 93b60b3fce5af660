#pragma once

#include "runtime/queue/queue_set.h"
#include "runtime/sync/resumable_calls.h"

namespace gasket {

// All atomics of a job go one way: by the devices, or else by the CPUs, through a mapping or a
// message. A device's need not be atomic against a CPU's.
class Atomics {
 public:
  Atomics(const Job& job, Progress& progress, const Routes& routes, const Directory& directory,
          QueueSet& queues)
      : ranks_(job.size()),
        progress_(progress),
        routes_(routes),
        directory_(directory),
        queue_(queues.lane(kAtomicLane)) {}

  // In both, `operation.segment` needs only its id. This one is for a valid call on mapped memory.
  [[gnu::always_inline]] bool try_directly(ThreadSlot& thread, Rank peer,
                                           const AtomicOperation& operation,
                                           std::uint64_t& old_value) const {
    if (peer >= ranks_) [[unlikely]]
      return false;
    const ReadSection section(thread);
    const Attachment* attachment = directory_.attachment(peer, operation.segment.id);
    if (attachment == nullptr || attachment->data == nullptr ||
        check(attachment->descriptor, operation.offset) != Status::success ||
        routes_.agreement().device_atomics || parked_.load(std::memory_order_relaxed) != 0)
        [[unlikely]] {
      return false;
    }
    old_value = operation.apply(attachment->data);
    return true;
  }
  Status perform(Rank peer, AtomicOperation operation, std::uint64_t& old_value,
                 std::uint64_t timeout);

 private:
  [[gnu::always_inline]] static Status check(const SegmentDescriptor& remote,
                                             std::uint64_t offset) {
    if ((offset + remote.misalignment) % 8 != 0) return Status::unaligned_offset;
    return fits(offset, 8, remote.size) ? Status::success : Status::bad_remote_offset;
  }

  struct Arguments {
    Rank peer;
    AtomicOperation operation;

    bool operator==(const Arguments&) const = default;
  };

  using Calls = ResumableCalls<Arguments, AtomicResult>;

  static Work work_for(const AtomicOperation& operation);
  Status perform_through_queue(const Arguments& arguments, std::uint64_t& old_value,
                               std::uint64_t timeout);
  Request* try_on_device(const Arguments& arguments);
  Calls::Call& start_or_resume(const Arguments& arguments, Request* posted);
  Status finish(Calls::Call& call, std::uint64_t& old_value, const Deadline& deadline);

  const Rank ranks_;
  std::atomic<unsigned> parked_{0};  // a call may be resuming one of them, mapped by now or not
  Progress& progress_;
  const Routes& routes_;
  const Directory& directory_;
  Queue& queue_;
  Calls calls_;  // under the queue's lock
};

}  // namespace gasket
