#include "layers/tagaspi/failures.h"

#include <algorithm>
#include <cstdio>
#include <functional>

#include "api/layer_calls.h"

namespace gasket::tagaspi {

void report(std::string_view message) {
  const int length = int(message.size());
  if (gaspi_rank_t rank = 0; gaspi_proc_rank(&rank) == GASPI_SUCCESS) {
    std::fprintf(stderr, "TAGASPI, rank %d: %.*s\n", rank, length, message.data());
  } else {
    std::fprintf(stderr, "TAGASPI: %.*s\n", length, message.data());
  }
}

Failures::Failures(gaspi_rank_t ranks)
    : states_(ranks, GASPI_STATE_HEALTHY), acknowledged_(states_) {}

void Failures::record(std::string_view what) {
  if (count_++ == 0) report(what);
}

void Failures::look_for_deaths() {
  const std::lock_guard lock(mutex_);
  read_states();
  unacknowledged_death_ =
      !std::equal(states_.begin(), states_.end(), acknowledged_.begin(), std::less_equal());
}

void Failures::acknowledge() {
  const std::lock_guard lock(mutex_);
  gaspi_state_vec_get(states_.data());  // tells the launcher that the program handles failures
  read_states();
  acknowledged_ = states_;
  unacknowledged_death_ = false;
  count_ = 0;
}

bool Failures::is_still_dead(gaspi_rank_t rank) {
  const std::lock_guard lock(mutex_);
  if (rank >= states_.size() || states_[rank] == GASPI_STATE_HEALTHY) return false;
  read_states();  // gaspi_queue_purge may have mended the link
  return states_[rank] == GASPI_STATE_CORRUPT;
}

void Failures::read_states() {
  pgaspix_layer_states(states_.data());
  any_death_ = std::find(states_.begin(), states_.end(), GASPI_STATE_CORRUPT) != states_.end();
}

}  // namespace gasket::tagaspi
