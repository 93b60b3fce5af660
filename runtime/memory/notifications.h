#pragma once

#include <cstdint>

#include "runtime/config/limits.h"
#include "runtime/memory/segment_table.h"
#include "runtime/sync/remote_order.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

// The index of the first one that is set, or `count`.
std::uint32_t scan_notifications(const Notification* first, std::uint32_t count);

// The receiving side of notifications.
class Notifications {
 public:
  Notifications(const Limits& limits, Progress& progress, const Routes& routes,
                const SegmentTable& segments)
      : count_(limits.notifications), progress_(progress), routes_(routes), segments_(segments) {}

  Status wait_for_any(SegmentId id, std::uint32_t begin, std::uint32_t count, std::uint32_t& found,
                      const Deadline& deadline) {
    const auto check = [&] [[gnu::always_inline]] () {
      const ReadSection section;
      const Segment* segment = segments_.find(id);
      if (segment == nullptr) return Status::bad_segment;
      if (count == 0) return Status::success;
      if (!fits(begin, count, count_)) {
        return begin >= count_ ? Status::bad_notification_id : Status::bad_count;
      }
      const Notification* first = segment->notifications() + begin;
      const std::uint32_t index = first->load(std::memory_order_acquire) != 0 ? 0
                                  : count == 1 ? 1
                                               : scan_notifications(first, count);
      if (index == count) return Status::timeout;
      remote_order::acquire();
      found = begin + index;
      return Status::success;
    };
    const Status status = progress_.wait(deadline, check, Awaited::any_sender);
    return status == Status::timeout && drain_adapter() ? check() : status;
  }

  Status reset(SegmentId id, std::uint32_t notification, std::uint32_t& old_value) {
    drain_adapter();
    {
      const ReadSection section;
      const Segment* segment = segments_.find(id);
      if (segment == nullptr) return Status::bad_segment;
      if (notification >= count_) return Status::bad_notification_id;
      old_value = segment->notifications()[notification].exchange(0, std::memory_order_acq_rel);
    }
    // Some programs poll with this call alone, and one that always finds a notification from its
    // own host must not starve those from the network.
    constexpr unsigned kTakenPerPoll = 64;
    if (old_value == 0 || ++this_thread_slot().notifications_taken % kTakenPerPoll == 0)
      progress_.poll();
    if (old_value != 0) remote_order::acquire();
    return Status::success;
  }

 private:
  // A notification that its sender has waited for must be found, although it may still lie in the
  // adapter's completion queue. False if there is no such queue, or a handler is calling.
  bool drain_adapter() const {
    const Route& network = routes_.network();
    if (!network.capabilities.acknowledges || is_in_handler()) return false;
    network.transport->drain();
    return true;
  }

  const std::uint32_t count_;
  Progress& progress_;
  const Routes& routes_;
  const SegmentTable& segments_;
};

}  // namespace gasket
