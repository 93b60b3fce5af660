#include "layers/tagaspi/request_queue.h"

namespace gasket::tagaspi {

// Whatever can throw happens here, before the operation is posted.
gaspi_tag_t RequestQueue::next_tag() {
  if (free_slots_.empty()) {
    slots_.emplace_back();
    free_slots_.reserve(slots_.capacity());
    free_slots_.push_back(slots_.size() - 1);
  }
  return first_tag_ + free_slots_.back();
}

void RequestQueue::keep(TaskHold hold) {
  slots_[free_slots_.back()] = std::move(hold);
  free_slots_.pop_back();
  under_way_.store(slots_.size() - free_slots_.size(), std::memory_order_relaxed);
}

bool RequestQueue::collect(Finished& finished, gaspi_timeout_t timeout_ms) {
  gaspi_number_t done = 0;
  gaspi_tag_t tags[kBatch];
  gaspi_status_t statuses[kBatch];
  gaspi_request_wait(id_, kBatch, &done, tags, statuses, timeout_ms);

  bool any_failed = false;
  for (gaspi_number_t i = 0; i < done; ++i) {
    const std::size_t slot = tags[i] - first_tag_;
    if (slot >= slots_.size() || !slots_[slot]) continue;
    finished[i] = std::move(slots_[slot]);
    free_slots_.push_back(slot);
    if (statuses[i].error == GASPI_SUCCESS) continue;
    failures_.record("an operation has failed; gaspi_state_vec_get shows which ranks are dead");
    any_failed = true;
  }
  under_way_.store(slots_.size() - free_slots_.size(), std::memory_order_relaxed);
  if (any_failed) failures_.look_for_deaths();
  return done > 0;
}

void RequestQueue::make_room(Finished& finished) {
  constexpr gaspi_timeout_t kPatienceMs = 1;
  if (!is_idle() && collect(finished, kPatienceMs)) return;
  // The program's plain operations keep their entries until somebody waits for them.
  if (gaspi_wait(id_, kPatienceMs) == GASPI_ERROR) {
    failures_.record("an operation on a full queue has failed");
  }
}

bool RequestQueue::poll() {
  if (is_idle()) return false;
  Finished finished;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock && collect(finished, GASPI_TEST);
}

void RequestQueue::fail_lost() {
  if (is_idle()) return;
  Finished finished;
  std::vector<TaskHold> lost;
  const std::lock_guard lock(mutex_);
  gaspi_number_t entries = 0;
  gaspi_queue_size(id_, &entries);
  if (entries > 0 || collect(finished, GASPI_TEST)) return;

  lost.swap(slots_);
  free_slots_.clear();
  first_tag_ += lost.size();
  under_way_ = 0;
  for (const TaskHold& hold : lost) {
    if (hold) failures_.record("an operation was lost with its queue");
  }
}

}  // namespace gasket::tagaspi
