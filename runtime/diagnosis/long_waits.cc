#include "runtime/diagnosis/long_waits.h"

#include <sys/stat.h>

#include "runtime/config/log.h"

namespace gasket {
namespace {

bool is_report_due() {
  constexpr std::chrono::milliseconds kReportPeriod(100);
  static constinit std::atomic<Clock::time_point> last_report{Clock::time_point()};
  const Clock::time_point now = Clock::now();
  if (now - last_report.load() < kReportPeriod) return false;
  last_report = now;
  return true;
}

void warn_of_absent_rank(const Runtime& runtime) {
  static constinit std::atomic<bool> has_warned{false};
  for (Rank peer = 0; peer < runtime.job.size() && !has_warned; ++peer) {
    const PeerState state = runtime.membership.state(peer);
    if (!state.gone() || has_warned.exchange(true)) continue;
    log::warning("rank {} has {}, and this rank has waited for {} s in a call without a timeout",
                 peer, state.has(PeerState::kDead) ? "died" : "left the job",
                 runtime.failure_timeout.count());
  }
}

}  // namespace

// The folder has a link for each thread, besides the usual two.
unsigned thread_count() {
  struct stat tasks{};
  return ::stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? tasks.st_nlink - 2 : 0;
}

void report_long_waits(Runtime& runtime, unsigned library_threads) {
  runtime.progress.on_long_wait([&runtime, library_threads](Clock::duration idle, Awaited awaited) {
    if (idle < Bootstrap::kBlockedAfter || !is_report_due()) return;
    Bootstrap& launcher = *runtime.environment.bootstrap;
    const bool for_any_sender = awaited == Awaited::any_sender;
    launcher.report(for_any_sender && thread_count() == library_threads + 1
                        ? Bootstrap::Report::only_thread_awaits_sender
                        : Bootstrap::Report::blocked);
    if (for_any_sender && idle >= runtime.failure_timeout && launcher.descriptor() < 0 &&
        runtime.membership.epoch() != 0) {
      warn_of_absent_rank(runtime);
    }
  });
}

}  // namespace gasket
