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

  // `operation.segment` needs only its id.
  [[gnu::always_inline]] Status perform(Rank peer, AtomicOperation operation,
                                        std::uint64_t& old_value, std::uint64_t timeout) {
    if (peer >= ranks_) return Status::bad_rank;
    {
      const ReadSection section;
      const Attachment* attachment = directory_.attachment(peer, operation.segment.id);
      const std::optional<SegmentDescriptor> remote =
          attachment != nullptr ? attachment->descriptor
                                : directory_.describe(peer, operation.segment.id);
      if (!remote) return Status::bad_segment;
      if ((operation.offset + remote->misalignment) % 8 != 0) return Status::unaligned_offset;
      if (!fits(operation.offset, 8, remote->size)) return Status::bad_remote_offset;
      if (attachment != nullptr && attachment->data != nullptr &&
          !routes_.agreement().device_atomics && parked_.load(std::memory_order_relaxed) == 0)
          [[likely]] {
        old_value = operation.apply(attachment->data);
        return Status::success;
      }
      operation.segment = remote->name;
    }
    return perform_through_queue({peer, operation}, old_value, timeout);
  }

 private:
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
