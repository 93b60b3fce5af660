#pragma once

#include "runtime/queue/one_sided.h"
#include "runtime/sync/resumable_calls.h"

namespace gasket {

// All atomics of a job go one way: by the devices, or else by the CPUs, through a mapping or a
// message. A device's need not be atomic against a CPU's.
class Atomics {
 public:
  Atomics(const Job& job, Progress& progress, const Routes& routes, const OneSided& one_sided,
          QueueSet& queues)
      : ranks_(job.size()),
        progress_(progress),
        routes_(routes),
        one_sided_(one_sided),
        queue_(queues.lane(kAtomicLane)) {}

  // `operation.segment` needs only its id.
  [[gnu::always_inline]] Status perform(Rank peer, AtomicOperation operation,
                                        std::uint64_t& old_value, std::uint64_t timeout) {
    if (peer >= ranks_) return Status::bad_rank;
    {
      const ReadSection section;
      OneSided::Remote remote;
      if (!one_sided_.find(peer, operation.segment.id, remote)) return Status::bad_segment;
      if ((operation.offset + remote.descriptor.misalignment) % 8 != 0)
        return Status::unaligned_offset;
      if (!fits(operation.offset, 8, remote.descriptor.size)) return Status::bad_remote_offset;
      if (remote.data != nullptr && !routes_.agreement().device_atomics &&
          parked_.load(std::memory_order_relaxed) == 0) [[likely]] {
        old_value = operation.apply(remote.data);
        return Status::success;
      }
      operation.segment = remote.descriptor.name;
    }
    return perform_through_queue({peer, operation}, old_value, Deadline(timeout));
  }

 private:
  struct Arguments {
    Rank peer;
    AtomicOperation operation;

    bool operator==(const Arguments&) const = default;
  };

  Status perform_through_queue(const Arguments& arguments, std::uint64_t& old_value,
                               const Deadline& deadline);

  const Rank ranks_;
  std::atomic<unsigned> parked_{0};  // a call may be resuming one of them, mapped by now or not
  Progress& progress_;
  const Routes& routes_;
  const OneSided& one_sided_;
  Queue& queue_;
  ResumableCalls<Arguments, AtomicResult> calls_;
};

}  // namespace gasket
