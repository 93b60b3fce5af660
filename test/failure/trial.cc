#include "test/failure/trial.h"

#include <sys/wait.h>

#include <thread>

#include "test/conformance/harness/job.h"
#include "test/failure/adapter.h"

namespace gasket::test {
namespace {

using std::chrono::microseconds;

bool has_ended(const Process& job) {
  siginfo_t end{};
  ::waitid(P_PID, job.id(), &end, WEXITED | WNOHANG | WNOWAIT);
  return end.si_pid != 0;
}

}  // namespace

Trial::Trial(std::uint64_t seed)
    : random(mix({seed})),
      early(seed % 2 == 0),
      lasts(seed / 2 % 2 == 1),
      plan{2 + int(random.below(scaled(Stage::kMostRanks - 1, 2))), {}},
      victim(int(random.below(plan.ranks))),
      moment(early ? Moment::in_startup : Moment::at_work),
      // Loading a network's libraries takes up most of a second, joining without them milliseconds.
      delay(random.below(early ? 800'000 >> 3 * random.below(3) : 100'000)),
      duration(random.below(1'600'000 >> 2 * random.below(3))) {
  // An emulated machine on a busy host takes minutes for a job.
  if (runs_on_adapter()) plan.limit = std::chrono::minutes(10);
}

std::string Trial::run() {
  const ScratchFolder folder;
  const std::string path = folder.write("stage", std::string(sizeof(Stage), '\0'));
  const Mapping mapping = Stage::map(path);
  Stage& stage = Stage::in(mapping);
  stage.ranks = plan.ranks;
  stage.victim = victim;
  stage.harm = harm;

  plan.scenario = {"ordeal", path};
  plan.joining_may_fail = early && harm != Harm::none;
  if (harm == Harm::fatal) plan.victim = victim;
  // A fault that passes must not outlast the timeout, however busy the machine is.
  plan.environment["GASPI_FAILURE_TIMEOUT"] = harm <= Harm::costly ? "60" : "4";
  plan.meanwhile = [&](const Process& job) { direct(stage, job); };
  const JobResult result = run_job(plan);
  has_hurt = stage.call_failed || result.status != 0;
  return result.fault;
}

// If the ranks never get somewhere, the job's verdict tells why.
void Trial::direct(Stage& stage, const Process& job) {
  const auto await = [&](Step step) {
    eventually([&] { return stage.all_have_reached(step) || has_ended(job); }, plan.limit);
    return stage.all_have_reached(step);
  };
  if (!await(Step::waiting)) return;
  const pid_t process = stage.victim_process;
  if (moment == Moment::before_init) strike(process);
  stage.may_work = !lasts_until_prepared;
  stage.may_join = true;
  if (moment == Moment::at_work && !await(Step::working)) return;
  if (moment != Moment::before_init) {
    std::this_thread::sleep_for(delay);
    strike(process);
  }
  stage.victim_is_lost = harm == Harm::fatal;
  if (lasts_until_prepared) {
    if (!await(Step::prepared)) return;
  } else {
    std::this_thread::sleep_for(duration);
  }
  relieve(process);
  stage.may_work = true;
  if (!await(Step::working)) return;
  std::this_thread::sleep_for(microseconds(random.below(50'000)));
  stage.must_finish = true;
}

}  // namespace gasket::test
