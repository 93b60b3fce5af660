// Jobs that outlast an outage of the network, or a suspension.
#include <thread>

#include "test/cluster/job_on_hosts.h"

namespace gasket::test {
namespace {

using namespace std::chrono_literals;

using Outage = JobOnHosts;
using Suspension = JobOnHosts;

// SIGSTOP gives no warning. One host comes back later than the other.
TEST_F(Suspension, OfEveryProcessLosesNoHost) {
  Process launcher(job("node[0-1]", {signal_probe(), go_}, {{"GASPI_FAILURE_TIMEOUT", "2"}}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  send(SIGSTOP, all_processes());
  std::this_thread::sleep_for(6s);
  send(SIGCONT, processes_on(0));
  send(SIGCONT, {launcher.id()});  // nsenter stops when its child does
  std::this_thread::sleep_for(500ms);
  send(SIGCONT, processes_on(1));
  go();
  EXPECT_THAT(launcher.finish(), Prints(signal_reports({})));
}

TEST_F(Outage, ShorterThanTheTimeoutLosesNoHost) {
  // So that TCP sends again just before the outage ends, and next only after the timeout.
  cluster_->shell(0, "ip route add 10.77.0.2 dev eth0 rto_min 2200ms");
  Process launcher(job("node1",
                       {"sh", "-c", "echo ready; until test -e $0; do sleep 0.1; done", go_},
                       {{"GASPI_FAILURE_TIMEOUT", "4"}}));
  ASSERT_TRUE(has_printed(launcher, "ready"));
  cluster_->cut_off(1);
  std::this_thread::sleep_for(3s);
  cluster_->reconnect(1);
  std::this_thread::sleep_for(2s);
  go();
  EXPECT_THAT(launcher.finish(), Exits(0));
}

// The ranks give up on a host sooner than gaspi_run does, by more than this grace.
TEST_F(Outage, SurvivorsThatNoticedItFirstGoOn) {
  Process launcher(job("node[0-1]", {"--failure-grace", "1", ending_probe(), "stay", "notice", go_},
                       {{"GASPI_FAILURE_TIMEOUT", "2"}}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  cluster_->cut_off(1);
  ASSERT_TRUE(has_said(launcher, "lost host node1"));
  std::this_thread::sleep_for(1500ms);
  go();
  EXPECT_THAT(launcher.finish().out, HasSubstr("noticed\ndone\n"));
}

}  // namespace
}  // namespace gasket::test
