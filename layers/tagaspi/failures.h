#pragma once

#include <GASPI.h>

#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

namespace gasket::tagaspi {

// Writes one line to stderr.
void report(std::string_view message);

// What has gone wrong after the call that began it had returned, and which ranks are dead.
class Failures {
 public:
  explicit Failures(gaspi_rank_t ranks);

  // Only the first since the last acknowledgement is reported.
  void record(std::string_view what);
  gaspi_number_t count() const { return count_; }

  void look_for_deaths();
  bool has_unacknowledged_death() const { return unacknowledged_death_; }
  bool is_dead(gaspi_rank_t rank) { return any_death_ && is_still_dead(rank); }

  void acknowledge();

 private:
  bool is_still_dead(gaspi_rank_t rank);
  void read_states();

  std::atomic<gaspi_number_t> count_{0};
  std::atomic<bool> any_death_{false};
  std::atomic<bool> unacknowledged_death_{false};
  std::mutex mutex_;
  std::vector<gaspi_state_t> states_;
  std::vector<gaspi_state_t> acknowledged_;
};

}  // namespace gasket::tagaspi
