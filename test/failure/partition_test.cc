// Jobs over TCP whose hosts lose each other. The ranks' side is in ranks/partition.cc.
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "runtime/base/text.h"
#include "test/failure/job.h"

namespace gasket::test {
namespace {

class Partition : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string obstacle = Cluster::obstacle(); !obstacle.empty())
      GTEST_SKIP() << obstacle;
  }

  // `machines` has a host for each rank.
  JobResult expect_job(const std::string& scenario, const std::vector<int>& machines, int timeout,
                       const std::function<void(const Process&)>& meanwhile) {
    cluster_.emplace(std::ranges::max(machines) + 1);
    std::string lines;
    for (const int host : machines) lines += Cluster::name(host) + "\n";
    JobResult result =
        run_job({.ranks = int(machines.size()),
                 .scenario = {scenario, cluster_->folder().path()},
                 .environment = {{"GASPI_FAILURE_TIMEOUT", std::to_string(timeout)},
                                 {"GASPI_TRANSPORT", "shm,ofi"}},
                 .launcher_options = {"-m", cluster_->folder().write("machines", lines)},
                 .cluster = &*cluster_,
                 .meanwhile = meanwhile,
                 .limit = std::chrono::seconds(60)});
    EXPECT_TRUE(result.fault.empty()) << result.fault;
    return result;
  }

  static void await(const Process& job, const std::string& report, std::size_t ranks) {
    EXPECT_TRUE(eventually([&] { return lines_with(job.out(), report).size() >= ranks; }))
        << report;
  }
  void cue(const std::string& name) const { cluster_->folder().write(name, ""); }

  // ssh still works, so the launcher tells the ranks nothing and ends none.
  void cut_ranks_apart(int host, int other) const {
    const std::string rules = "tcp sport 22 accept; tcp dport 22 accept";
    cluster_->shell(
        host,
        text("nft 'table ip cut {{ "
             "chain in {{ type filter hook input priority 0; {0}; ip saddr {1} drop; }}; "
             "chain out {{ type filter hook output priority 0; {0}; ip daddr {1} drop; }}; }}'",
             rules, Cluster::address(other)));
  }

  bool has_unsent_data(int host) const {
    const auto sockets =
        split(cluster_->shell(host, "ss -Htn state connected 'sport != 22'"), '\n');
    return std::ranges::any_of(sockets,
                               [](const auto& line) { return split(line, ' ').at(2) != "0"; });
  }

  std::optional<Cluster> cluster_;
};

// The dead ranks are stopped meanwhile, so they do not end their connections themselves.
TEST_F(Partition, TheBacklogOfDeadRanksNeverLands) {
  expect_job("late_backlog", {1, 0, 1}, 2, [&](const Process& job) {
    await(job, "streaming", 3);
    std::string dead;
    for (const char* report : {"streaming 0", "streaming 2"}) {
      dead += " " + split(lines_with(job.out(), report).at(0), ' ').back();
    }
    cluster_->shell(1, "kill -STOP" + dead);
    cut_ranks_apart(0, 1);
    await(job, "restored", 1);
    cluster_->reconnect(0);
    cluster_->shell(1, "kill -CONT" + dead);
    await(job, "resumed", 2);
    EXPECT_TRUE(eventually([&] { return !has_unsent_data(1); }));
    cue("verify");
  });
}

TEST_F(Partition, ARankThatTheMajorityHasDroppedLearnsItAndItsCallsFail) {
  const JobResult result = expect_job("cut_pair", {0, 1, 2}, 2, [&](const Process& job) {
    await(job, "ready", 3);
    cut_ranks_apart(1, 2);
    await(job, "expelled", 1);
    cue("verify");
  });
  EXPECT_EQ(lines_with(result.out, "expelled").size(), 1U) << result.describe();
  EXPECT_EQ(lines_with(result.err, "is out of the job").size(), 1U) << result.describe();
}

// The verdict is due within 7.6 s of the cut. Counted from the question, it would take 9.7 s.
TEST_F(Partition, SilenceCountsFromTheCutAndNotFromTheNextMessage) {
  expect_job("late_question", {0, 1}, 5, [&](const Process& job) {
    await(job, "ready", 2);
    cut_ranks_apart(0, 1);
    const auto cut = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(3500));
    cue("ask");
    await(job, "noticed", 2);
    EXPECT_LT(std::chrono::steady_clock::now() - cut, std::chrono::seconds(9));
  });
}

// The kernel ends the outage, which cuts ssh too. TCP next tries after 6.2 s.
TEST_F(Partition, AnOutageASecondShorterThanTheTimeoutIsSurvived) {
  const JobResult result = expect_job("outage", {0, 1, 0, 1}, 6, [&](const Process& job) {
    await(job, "ready", 4);
    cluster_->shell(1,
                    "nft 'table inet cut { set links { type iface_index; flags timeout; "
                    "elements = { eth0 timeout 5s }; }; "
                    "chain in { type filter hook input priority 0; iif @links drop; }; "
                    "chain out { type filter hook postrouting priority 0; oif @links drop; }; }'");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    cue("cut");
    std::this_thread::sleep_for(std::chrono::seconds(8));
    cue("verify");
  });
  EXPECT_EQ(result.err, "");
}

}  // namespace
}  // namespace gasket::test
