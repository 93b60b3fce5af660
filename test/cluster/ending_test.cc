// How a job ends when a rank fails or leaves, and what its user is told.
#include <list>
#include <thread>

#include "test/cluster/job_on_hosts.h"
#include "test/support/sanitizer.h"

namespace gasket::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;

// Longer than gaspi_run takes to end a job early.
constexpr auto kWhile = 3s;

std::string probe_without_states() { return runfile("test/cluster/ending_probe_without_states"); }

class Ending : public JobOnHosts {
 protected:
  Command ending(const std::string& program, const std::string& fate, const std::string& reaction,
                 const Words& options = {}) {
    return job("node[0-1]", options + Words{program, fate, reaction, go_});
  }
};

TEST_F(Ending, ComesEarlyIfTheProgramCannotReadItsStateVector) {
  EXPECT_THAT(run(ending(probe_without_states(), "abort", "poll")),
              Fails(128 + SIGABRT, "no other rank can read its state vector"));
}

TEST_F(Ending, ComesEarlyIfAllSurvivorsWaitWithoutATimeout) {
  EXPECT_THAT(run(ending(ending_probe(), "abort", "block")),
              Fails(128 + SIGABRT, "all other ranks wait without a timeout"));
}

TEST_F(Ending, WaitsForSurvivorsThatMayStillHandleTheFailure) {
  std::list<Process> jobs;
  jobs.emplace_back(ending(ending_probe(), "abort", "notice_late"));
  jobs.emplace_back(ending(ending_probe(), "abort", "notice_in_thread"));
  jobs.emplace_back(ending(probe_without_states(), "abort", "poll", {"--failure-grace", "100"}));
  for (const Process& launcher : jobs) ASSERT_TRUE(has_said(launcher, "killed by signal 6"));
  std::this_thread::sleep_for(kWhile);
  go();
  for (Process& launcher : jobs) {
    const Outcome outcome = launcher.finish();
    EXPECT_THAT(outcome, Exits(128 + SIGABRT));
    EXPECT_THAT(outcome.out, HasSubstr("done")) << outcome.err;
  }
}

TEST_F(Ending, AStatusOtherThanZeroAfterTermIsAFailure) {
  Process waiting(ending(ending_probe(), "leave_with_3", "block"));
  Process watching(ending(ending_probe(), "leave_with_3", "notice"));
  EXPECT_THAT(waiting.finish(), AllOf(Fails(3, "rank 1 on node1 exited with status 3"),
                                      Fails(3, "the job is ended")));
  EXPECT_TRUE(has_printed(watching, "noticed"));
  go();
  EXPECT_THAT(watching.finish(), Exits(3));
}

TEST_F(Ending, RanksThatHaveAllCalledTermMayFinishTheirWork) {
  Process launcher(ending(probe_without_states(), "leave_with_3", "work_after_term"));
  ASSERT_TRUE(has_said(launcher, "exited with status 3"));
  std::this_thread::sleep_for(kWhile);
  go();
  const Outcome outcome = launcher.finish();
  EXPECT_THAT(outcome, Exits(3));
  EXPECT_THAT(outcome.out, HasSubstr("done")) << outcome.err;
}

TEST_F(Ending, ARankThatHasLeftIsNamedOnlyIfTheRestWaitWithoutATimeout) {
  Process polling(ending(ending_probe(), "leave", "poll"));
  ASSERT_TRUE(has_printed(polling, "ready", 2));
  const Process waiting(ending(ending_probe(), "leave", "block"));
  EXPECT_TRUE(has_said(waiting, "rank 1 on node1 has left the job"));
  go();
  const Outcome outcome = polling.finish();
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Ending, TheRanksThatFinishDecideTheStatusWhenFailuresAreTolerated) {
  go();
  const Words tolerant = {"--tolerate-failures"};
  EXPECT_THAT(run(ending(ending_probe(), "leave_with_3", "poll", tolerant)), Exits(3));
  EXPECT_THAT(run(ending(ending_probe(), "abort", "notice", tolerant)), Exits(0));
}

// A sanitizer would report these crashes itself.
class Crash : public Ending {
 protected:
  void SetUp() override {
    if (kAddressSanitizer || kThreadSanitizer) GTEST_SKIP() << "the sanitizer takes the signal";
    Ending::SetUp();
    if (!IsSkipped()) go();
  }
};

TEST_F(Crash, KeepsTheLastLineAndPrintsABacktrace) {
  const Outcome outcome = run(ending(ending_probe(), "crash", "poll"));
  EXPECT_THAT(outcome, Fails(128 + SIGSEGV, "rank 1: backtrace after SIGSEGV"));
  EXPECT_THAT(outcome.err, HasSubstr("rank 1: " + ending_probe() + "("));
  EXPECT_THAT(outcome.out, HasSubstr("last words\n"));
}

TEST_F(Crash, ByStackOverflowPrintsABacktraceToo) {
  EXPECT_THAT(run(ending(ending_probe(), "overflow", "poll")),
              Fails(128 + SIGSEGV, "rank 1: backtrace after SIGSEGV"));
}

TEST_F(Crash, IsLeftToTheProgramsOwnHandler) {
  const Outcome outcome = run(ending(ending_probe(), "crash_into_handler", "poll"));
  EXPECT_THAT(outcome, Exits(5));
  EXPECT_THAT(outcome.err, Not(HasSubstr("backtrace")));
}

}  // namespace
}  // namespace gasket::test
