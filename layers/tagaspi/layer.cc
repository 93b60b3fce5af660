#include "layers/tagaspi/layer.h"

#include <algorithm>

namespace gasket::tagaspi {
namespace {

// How often the poller looks for reasons why something pending can never complete.
constexpr std::chrono::milliseconds kInspectionPeriod{100};

gaspi_rank_t job_size() {
  gaspi_rank_t ranks = 0;
  gaspi_proc_num(&ranks);
  return ranks;
}

std::deque<RequestQueue> all_queues(Failures& failures) {
  gaspi_number_t count = 0;
  gaspi_queue_max(&count);
  std::deque<RequestQueue> queues;
  for (gaspi_number_t id = 0; id < count; ++id) queues.emplace_back(id, failures);
  return queues;
}

}  // namespace

Layer::Layer(Binding* alpi, PollingPeriod period)
    : alpi_(alpi),
      failures_(job_size()),
      queues_(all_queues(failures_)),
      poller_(period, [this] { return poll(); }) {}

gaspi_return_t Layer::await(gaspi_segment_id_t segment, gaspi_notification_id_t begin,
                            gaspi_number_t count, gaspi_notification_t* values) {
  const gaspi_return_t result = waits_.add(Task(alpi_), segment, begin, count, values);
  if (result != GASPI_TIMEOUT) return result;
  poller_.wake();
  return GASPI_SUCCESS;
}

bool Layer::finish(const Deadline& deadline) {
  while (!are_queues_idle()) {
    if (deadline.passed()) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  poller_.stop();
  waits_.poll();
  waits_.fail_all("tagaspi_proc_term was called while a task awaited a notification");
  return true;
}

bool Layer::are_queues_idle() const {
  return std::all_of(queues_.begin(), queues_.end(), std::mem_fn(&RequestQueue::is_idle));
}

Poller::Found Layer::poll() {
  bool any = waits_.poll();
  for (RequestQueue& queue : queues_) any |= queue.poll();
  if (!any && waits_.is_idle() && are_queues_idle()) return Poller::Found::nothing_pending;

  if (const auto now = Clock::now(); now >= next_inspection_) {
    next_inspection_ = now + kInspectionPeriod;
    for (RequestQueue& queue : queues_) queue.fail_lost();
    if (!waits_.is_idle()) failures_.look_for_deaths();
  }
  // The waits adopted above began before this test, so none that follows an acknowledgement fails.
  if (failures_.has_unacknowledged_death()) {
    waits_.fail_all("a rank has died, so tasks stop awaiting notifications");
  }
  return any ? Poller::Found::completions : Poller::Found::no_change;
}

}  // namespace gasket::tagaspi
