// Signals that warn a job of its end.
#include <thread>

#include "test/cluster/job_on_hosts.h"

namespace gasket::test {
namespace {

using namespace std::chrono_literals;

using Signals = JobOnHosts;

TEST_F(Signals, ReachEveryRankOnceWhoeverReceivesThem) {
  Process launcher(job("node[0-1]", {signal_probe(), go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  send(SIGUSR1, processes_on(0, "gaspi_run"));
  send(SIGUSR2, processes_on(1, "gasket-keeper"));
  send(SIGURG, processes_on(1, "gasket-agent"));
  send(SIGXCPU, processes_on(1));
  send(SIGALRM, all_processes());
  ASSERT_TRUE(has_printed(launcher, "got", 10)) << launcher.out() << launcher.err();
  std::this_thread::sleep_for(1s);
  send(SIGALRM, processes_on(0, "gaspi_run"));
  ASSERT_TRUE(has_printed(launcher, "got", 12));
  go();
  EXPECT_THAT(launcher.finish(),
              Prints(signal_reports({SIGUSR1, SIGUSR2, SIGURG, SIGXCPU, SIGALRM, SIGALRM})));
}

// The signal ends the wrapper script at once, but not the program behind it.
TEST_F(Signals, ThatEndTheJobLeaveTimeToSave) {
  Process launcher(job("node[0-1]", {"sh", "-c", "$0 $1; exit", signal_probe(), go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  send(SIGTERM, all_processes());
  ASSERT_TRUE(has_printed(launcher, "got", 2));
  std::this_thread::sleep_for(2s);
  go();
  const Outcome outcome = launcher.finish();
  EXPECT_THAT(outcome, Exits(128 + SIGTERM));
  EXPECT_THAT(split(outcome.out, '\n'), UnorderedElementsAreArray(signal_reports({SIGTERM})));
}

TEST_F(Signals, AreFollowedBySigkillAfterTheDelay) {
  Process launcher(job("node[0-1]", {"--kill-after", "1", signal_probe(), go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  const auto start = std::chrono::steady_clock::now();
  send(SIGTERM, processes_on(1, "gasket-keeper"));
  EXPECT_THAT(launcher.finish(), Fails(128 + SIGTERM, "signal 15 (Terminated) on node1"));
  EXPECT_THAT(std::chrono::steady_clock::now() - start,
              testing::AllOf(testing::Gt(1s), testing::Lt(25s)));
  EXPECT_THAT(mark_.leftovers(), IsEmpty());
}

TEST_F(Signals, ASecondInterruptEndsTheDelay) {
  Process launcher(job("node[0-1]", {"--kill-after", "1000", signal_probe(), go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  send(SIGINT, processes_on(0, "gaspi_run"));
  ASSERT_TRUE(has_printed(launcher, "got 02", 2) && has_said(launcher, "Ctrl-C again"));
  send(SIGINT, processes_on(0, "gaspi_run"));
  EXPECT_THAT(launcher.finish(), Exits(128 + SIGINT));
  EXPECT_THAT(mark_.leftovers(), IsEmpty());
}

}  // namespace
}  // namespace gasket::test
