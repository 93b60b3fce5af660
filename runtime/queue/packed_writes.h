#pragma once

#include <map>
#include <mutex>

#include "runtime/base/spin_lock.h"
#include "runtime/queue/range_set.h"
#include "runtime/queue/request.h"

namespace gasket {

// The writes that all queues have sent one peer inside messages, and that it may have yet to apply.
// gaspi_wait does not wait for that, so a later transfer of the device on another queue must.
class PackedWrites {
 public:
  // Once the transport has taken their message.
  void add(const RangeSet& ranges) {
    const std::lock_guard guard(lock_);
    ranges_.add(ranges);
    version_.store(version() + 1, std::memory_order_release);
  }

  bool overlaps(const Work& work) const {
    const std::lock_guard guard(lock_);
    return ranges_.overlaps(work.remote.id, work.remote_offset, work.size);
  }

  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // The peer has answered a message that was sent after `seen` was read from `version`.
  void confirm(std::uint64_t seen) {
    const std::lock_guard guard(lock_);
    if (seen == version()) ranges_.clear();
  }

 private:
  mutable SpinLock lock_;
  RangeSet ranges_;
  std::atomic<std::uint64_t> version_{0};
};

class PackedWritesByPeer {
 public:
  PackedWrites& to(Rank peer) {
    const std::lock_guard guard(mutex_);
    return by_peer_[peer];
  }

 private:
  std::mutex mutex_;
  std::map<Rank, PackedWrites> by_peer_;
};

}  // namespace gasket
