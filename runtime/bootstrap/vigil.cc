#include "runtime/bootstrap/vigil.h"

#include "runtime/base/error.h"

namespace gasket::launch {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kFirstPause(250);
constexpr milliseconds kLongestPause(4000);
constexpr int kFailureTimeoutsToWarning = 3;
constexpr Rank kRanksThatWarn = 2;  // one of them may be the missing one

}  // namespace

Vigil::Vigil(Services& services, Rank rank, std::function<bool()> finds_an_ended_rank)
    : services_(services),
      finds_an_ended_rank_(std::move(finds_an_ended_rank)),
      failure_timeout_(services.number_setting("GASPI_FAILURE_TIMEOUT").value()),
      pause_(kFirstPause),
      next_look_(Clock::now() + pause_) {
  if (rank < kRanksThatWarn)
    warning_due_ = running_clock_.now() + kFailureTimeoutsToWarning * failure_timeout_;
}

bool Vigil::keep(const Deadline& deadline, const Wait& wait) {
  while (true) {
    const bool overdue = running_clock_.now() >= failure_due_;
    const Clock::duration slice = std::min(deadline.remaining(), RunningClock::kTick);
    if (wait(Deadline(std::chrono::ceil<milliseconds>(slice)))) break;
    if (overdue) {
      throw Error(Status::error, "another rank on this host has ended without joining the job");
    }
    if (Clock::now() >= next_look_) look();
    if (deadline.passed()) return false;
  }
  all_have_come_ = true;
  warning_due_ = kNever;
  return true;
}

void Vigil::look() {
  // After the first exchange, that rank may have had its last answer a moment before this one.
  if (failure_due_ == kNever && finds_an_ended_rank_()) {
    failure_due_ =
        running_clock_.now() + (all_have_come_ ? failure_timeout_ : std::chrono::seconds());
  }
  if (running_clock_.now() >= warning_due_) {
    warning_due_ = kNever;
    services_.log(LogLevel::warning,
                  "still waiting for the other ranks to call gaspi_proc_init; if all those of a "
                  "host have ended before it, only gaspi_run would notice");
  }
  pause_ = std::min(2 * pause_, kLongestPause);
  next_look_ = Clock::now() + pause_;
}

}  // namespace gasket::launch
