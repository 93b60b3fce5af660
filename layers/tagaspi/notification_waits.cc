#include "layers/tagaspi/notification_waits.h"

#include <algorithm>

namespace gasket::tagaspi {

gaspi_return_t NotificationWaits::add(const Task& task, gaspi_segment_id_t segment,
                                      gaspi_notification_id_t begin, gaspi_number_t count,
                                      gaspi_notification_t* values) {
  // Checks the whole range before any notification is consumed.
  gaspi_notification_id_t first = 0;
  const gaspi_return_t any = gaspi_notify_waitsome(segment, begin, count, &first, GASPI_TEST);
  if (any != GASPI_SUCCESS && any != GASPI_TIMEOUT) return any;

  gaspi_return_t result = GASPI_SUCCESS;
  for (gaspi_number_t i = 0; i < count; ++i) {
    gaspi_notification_t value = 0;
    if (any == GASPI_SUCCESS) gaspi_notify_reset(segment, begin + i, &value);
    gaspi_notification_t* const destination = values ? values + i : nullptr;
    if (destination) *destination = value;
    if (value != 0) continue;
    Wait wait{segment, begin + i, destination, task.hold()};
    const std::lock_guard lock(mutex_);
    added_.push_back(std::move(wait));
    result = GASPI_TIMEOUT;
  }
  return result;
}

void NotificationWaits::Segment::include(gaspi_notification_id_t id) {
  lowest = std::min(lowest, id);
  highest = std::max(highest, id);
}

void NotificationWaits::adopt_new_waits() {
  {
    const std::lock_guard lock(mutex_);
    adopting_.swap(added_);
  }
  for (Wait& wait : adopting_) {
    Segment& segment = segments_[wait.segment];
    segment.include(wait.id);
    segment.waits.push_back(std::move(wait));
  }
  adopting_.clear();
}

bool NotificationWaits::poll() {
  adopt_new_waits();
  bool any = false;
  for (auto& [id, segment] : segments_) any |= poll_segment(id, segment);
  if (any) std::erase_if(segments_, [](const auto& entry) { return entry.second.waits.empty(); });
  return any;
}

bool NotificationWaits::poll_segment(gaspi_segment_id_t id, Segment& segment) {
  // One vector scan settles the usual case, that nothing has arrived.
  gaspi_notification_id_t first = 0;
  const gaspi_number_t span = segment.highest - segment.lowest + 1;
  if (gaspi_notify_waitsome(id, segment.lowest, span, &first, GASPI_TEST) == GASPI_TIMEOUT) {
    return false;
  }

  segment.lowest = ~0U;
  segment.highest = 0;
  for (Wait& wait : segment.waits) {
    gaspi_notification_t value = 0;
    if (gaspi_notify_reset(id, wait.id, &value) != GASPI_SUCCESS) {
      failures_.record("a segment was deleted while a task awaited one of its notifications");
    } else if (value == 0) {
      segment.include(wait.id);
      continue;
    }
    if (wait.value) *wait.value = value;
    wait.hold.reset();
  }
  if (std::erase_if(segment.waits, [](const Wait& wait) { return !wait.hold; }) > 0) return true;

  // The scan stopped at a notification that nobody awaits. Only one that finds nothing is sure to
  // drive the network.
  gaspi_notify_waitsome(id, segment.lowest, 1, &first, GASPI_TEST);
  return false;
}

void NotificationWaits::fail_all(std::string_view why) {
  for (auto& [id, segment] : segments_) {
    for (Wait& wait : segment.waits) {
      failures_.record(why);
      wait.hold.reset();
    }
  }
  segments_.clear();
}

}  // namespace gasket::tagaspi
