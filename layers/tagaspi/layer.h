#pragma once

#include <deque>

#include "layers/tagaspi/notification_waits.h"
#include "layers/tagaspi/poller.h"
#include "layers/tagaspi/queue_groups.h"
#include "layers/tagaspi/request_queue.h"

namespace gasket::tagaspi {

// All that exists between tagaspi_proc_init and tagaspi_proc_term.
class Layer {
 public:
  Layer(Binding* alpi, PollingPeriod period);

  // Holds the calling task for what `submit(tag)` posts to `rank`.
  template <typename Submit>
  gaspi_return_t post(gaspi_rank_t rank, gaspi_queue_id_t id, Submit submit) {
    const Task task(alpi_);
    if (id >= queues_.size()) return GASPI_ERR_INV_QUEUE;
    if (failures_.is_dead(rank)) return GASPI_ERROR;
    RequestQueue& queue = queues_[id];
    const gaspi_return_t result = queue.post(task.hold(), submit);
    if (!queue.is_idle()) poller_.wake();
    return result;
  }

  gaspi_return_t await(gaspi_segment_id_t segment, gaspi_notification_id_t begin,
                       gaspi_number_t count, gaspi_notification_t* values);

  // Waits for the posted operations, and leaves no task held. False if the deadline passes first.
  bool finish(const Deadline& deadline);

  Failures& failures() { return failures_; }
  QueueGroups& queue_groups() { return queue_groups_; }

 private:
  Poller::Found poll();
  bool are_queues_idle() const;

  QueueGroups queue_groups_;
  Binding* const alpi_;
  Failures failures_;
  std::deque<RequestQueue> queues_;
  NotificationWaits waits_{failures_};
  Clock::time_point next_inspection_;
  Poller poller_;
};

}  // namespace gasket::tagaspi
