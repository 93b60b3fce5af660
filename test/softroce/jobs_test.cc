// Whole jobs on verbs and roce: the choice of adapter, bad input, recovery and costs. It adds and
// removes adapters, so it runs in the guest alone.
#include <gmock/gmock.h>

#include <sstream>

#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Environment = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

void shell(const std::string& script) {
  ASSERT_EQ(::access("/run/softroce/command", F_OK), 0) << "run this under softroce";
  const Outcome outcome = run({{"sh", "-ec", script}});
  EXPECT_EQ(outcome.status, 0) << script << outcome.describe();
}

// A change to the guest's network that lasts for a scope.
class Change {
 public:
  Change(const std::string& make, std::string undo) : undo_(std::move(undo)) { shell(make); }
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change() { shell(undo_); }

 private:
  std::string undo_;
};

// rxe1 on eth1, which does not reach rxe0.
Change second_adapter(const std::string& address, const std::string& state = "up") {
  return {text("ip link add eth1 type dummy; ip address add {} dev eth1; ip link set eth1 {};"
               "rdma link add rxe1 type rxe netdev eth1",
               address, state),
          "rdma link delete rxe1; ip link delete eth1"};
}

Outcome launch(int ranks, const Words& command, const Environment& environment) {
  Words arguments = {installed("bin/gaspi_run"), "-n", std::to_string(ranks)};
  arguments.insert(arguments.end(), command.begin(), command.end());
  return run(
      {.arguments = arguments, .environment = environment, .limit = std::chrono::minutes(5)});
}

Words scenario(const std::string& name, Words wrapper = {}) {
  wrapper.insert(wrapper.end(), {runfile("test/softroce/scenario"), name});
  return wrapper;
}

class Job : public testing::TestWithParam<std::string> {
 protected:
  static Outcome start(const Words& command, Environment environment = {}, int ranks = 2) {
    environment.emplace("GASPI_TRANSPORT", GetParam());
    return launch(ranks, command, environment);
  }

  static Outcome expect_success(const Words& command, const Environment& environment = {},
                                int ranks = 2) {
    Outcome outcome = start(command, environment, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    return outcome;
  }

  static void expect_refusal(const Outcome& outcome,
                             const testing::Matcher<const std::string&>& line) {
    EXPECT_FALSE(outcome.timed_out);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(split(outcome.err, '\n'), Contains(line));
  }
};

TEST_P(Job, NoDevice) {
  const Change removed("rdma link delete rxe0", "rdma link add rxe0 type rxe netdev eth0");
  expect_refusal(start(scenario("talk")),
                 HasSubstr("this host has no RDMA device; load the adapter's driver"));
}

TEST_P(Job, PortDown) {
  const Change added = second_adapter("198.51.100.1/24", "down");
  expect_refusal(start(scenario("talk"), {{"GASPI_IB_DEVICE", "rxe1"}}),
                 HasSubstr("rxe1 port 1 is down; check its cable"));
}

TEST_P(Job, WrongDeviceName) {
  expect_refusal(start(scenario("talk"), {{"GASPI_IB_DEVICE", "mlx5_0"}}),
                 HasSubstr("GASPI_IB_DEVICE=mlx5_0; choose from: rxe0 port 1"));
}

TEST_P(Job, WrongGidIndex) {
  expect_refusal(start(scenario("talk"), {{"GASPI_IB_GID_INDEX", "99"}}),
                 AllOf(HasSubstr("rxe0 port 1 has no GID at index 99"), HasSubstr("(192.0.2.1)")));
}

TEST_P(Job, LockedMemoryLimit) {
  const auto limited = [](const std::string& soft_and_hard) {
    return Words{"prlimit", "--memlock=" + soft_and_hard, "setpriv", "--bounding-set=-ipc_lock"};
  };
  const auto line = [](const std::string& need, const std::string& limit) {
    return AllOf(HasSubstr("rxe0 port 1"), HasSubstr("needs " + need),
                 HasSubstr("the limit is " + limit), HasSubstr("ulimit -l"));
  };
  expect_refusal(start(scenario("talk", limited("65536:65536"))), line("2048 KiB", "64 KiB"));
  expect_refusal(start(scenario("large_segment", limited("8388608:8388608"))),
                 line("655", "8192 KiB"));
  expect_success(scenario("talk", limited("65536:unlimited")));
}

TEST_P(Job, UnreachablePeer) {
  const Change added = second_adapter("198.51.100.1/24");
  const Outcome outcome =
      start(scenario("talk"), {{"GASPI_FAILURE_TIMEOUT", "2"}, {"GASPI_LOG_LEVEL", "info"}});
  // The two ranks have spread over the two adapters.
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("using rxe0"), HasSubstr("using rxe1")));
  expect_refusal(outcome, AllOf(HasSubstr("port 1"), HasSubstr("to rank"),
                                HasSubstr("reach each other"), HasSubstr("choose others with")));
}

TEST_P(Job, RunsOnIpv6) {
  const Change added = second_adapter("2001:db8::1/64 nodad");
  const Outcome outcome =
      expect_success(scenario("talk"), {{"GASPI_INTERFACE", "eth1"}, {"GASPI_LOG_LEVEL", "info"}});
  EXPECT_THAT(outcome.err, HasSubstr("2001:db8::1"));
  expect_success(scenario("talk"), {{"GASPI_IB_DEVICE", "rxe1"}, {"GASPI_IB_GID_INDEX", "0"}});
}

TEST_P(Job, SettingsReachTheQueuePair) {
  const Outcome outcome = expect_success(scenario("path"), {{"GASPI_IB_MTU", "256"},
                                                            {"GASPI_IB_PKEY", "0xffff"},
                                                            {"GASPI_IB_SERVICE_LEVEL", "11"},
                                                            {"GASPI_IB_TRAFFIC_CLASS", "104"}});
  EXPECT_THAT(split(outcome.out, '\n'),
              Contains("MTU 256, service level 3, traffic class 104").Times(2));
  EXPECT_THAT(split(outcome.err, '\n'), ElementsAre(HasSubstr("service level 11 counts as 3")));
  expect_refusal(start(scenario("talk"), {{"GASPI_IB_PKEY", "0x8001"}}),
                 HasSubstr("rxe0 port 1 is not in partition 0x8001"));
}

TEST_P(Job, PurgingRecoversFromAQueuePairError) {
  EXPECT_THAT(expect_success(scenario("queue_pair_error")).err,
              AllOf(HasSubstr("rxe0 port 1"), HasSubstr("call gaspi_queue_purge")));
}

TEST_P(Job, APortThatGoesDownReachesTheLogAndTheStateVector) {
  const Change restored("true", "ip link set eth0 up");
  EXPECT_THAT(expect_success(scenario("port_down")).err,
              AllOf(HasSubstr("rxe0 port 1"), HasSubstr("the port went down")));
}

TEST_P(Job, UsesAPortAgainThatHasComeBack) { expect_success(scenario("port_flap")); }

// The kernel gives the address another index while anything refers to the old one.
TEST_P(Job, FollowsAWishedGidThatHasComeBack) {
  const Outcome index = run({{"sh", "-c",
                              "cd /sys/class/infiniband/rxe0/ports/1/gids; "
                              "grep -l ffff:c000:0201 [0-9]"}});
  expect_success(scenario("port_flap"), {{"GASPI_IB_GID_INDEX", split(index.out, '\n').at(0)}});
}

TEST_P(Job, TheServiceThreadSleepsWhileTheProgramPolls) { expect_success(scenario("undisturbed")); }

TEST_P(Job, OwnNotificationsDoNotStarveThoseOfTheNetwork) {
  expect_success(scenario("own_notifications"));
}

TEST_P(Job, ALateBarrierOnADeletedGroupBreaksNoLink) { expect_success(scenario("late_barrier")); }

TEST_P(Job, AWaitEndsOnlyWithTheAcknowledgement) { expect_success(scenario("held_queue_pair")); }

TEST_P(Job, AsksLittleOfTheAdapter) {
  struct Row {
    double posts = -1, work_requests = -1, signalled = -1;
  };
  std::map<std::string, Row> rows;
  for (const std::string& line :
       split(expect_success({runfile("test/softroce/work_requests")}).out, '\n')) {
    std::istringstream fields(line);
    std::string name;
    fields >> name;
    fields >> rows[name].posts >> rows[name].work_requests >> rows[name].signalled;
  }
  // Rank 0 may have to answer a question of rank 1's barrier meanwhile.
  for (const char* name : {"write_notify_8B", "write_notify_8B_wide", "write_notify_4KiB", "notify",
                           "list_notify_16x1KiB", "read_8B"}) {
    EXPECT_NEAR(rows[name].posts, 1, 0.1) << name;
  }
  EXPECT_NEAR(rows["write_notify_8B"].work_requests, 1, 0.1);
  EXPECT_NEAR(rows["write_notify_8B"].signalled, 1, 0.1);
  for (const char* name : {"stream_8B", "stream_4KiB"}) {
    EXPECT_GT(rows[name].signalled, 0) << name;
    EXPECT_LE(rows[name].signalled * 16, rows[name].work_requests) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Both, Job, testing::Values("verbs", "roce"),
                         [](const auto& test) { return test.param; });

TEST(Roce, RunsOnAnAdapterWhoseAddressAnotherHasToo) {
  const Change added = second_adapter("198.51.100.1/24");
  shell("ip address add 192.0.2.1/32 dev eth1");
  const Outcome outcome =
      launch(2, scenario("talk"), {{"GASPI_TRANSPORT", "roce"}, {"GASPI_IB_DEVICE", "rxe0"}});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
}

// For what the two transports share.
Outcome succeed_on_verbs(const std::string& name) {
  Outcome outcome =
      launch(2, scenario(name), {{"GASPI_TRANSPORT", "verbs"}, {"GASPI_LOG_LEVEL", "info"}});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  return outcome;
}

TEST(Selection, TheConfigurationChoosesAdapterAndMtu) {
  const Change added = second_adapter("198.51.100.1/24");
  const Outcome outcome = succeed_on_verbs("configured_path");
  EXPECT_THAT(split(outcome.err, '\n'), Contains(HasSubstr("using rxe1")).Times(2));
  EXPECT_THAT(split(outcome.out, '\n'), Contains(HasSubstr("MTU 512,")).Times(2));
}

// Soft-RoCE has no place on a bus, so its folder in sysfs is covered with one that names CPUs.
TEST(Selection, RanksTakeTheAdapterBesideTheirCpus) {
  const Change added = second_adapter("198.51.100.1/24");
  const Change placed(R"(
      place() { mount -t tmpfs place $1; mkdir $1/device; echo $2 >$1/device/local_cpulist; }
      cd /sys/class/infiniband; place rxe0 64-71,200; place rxe1 0-63,72)",
                      "cd /sys/class/infiniband; umount rxe0/ rxe1/");
  EXPECT_THAT(split(succeed_on_verbs("talk").err, '\n'),
              Contains(HasSubstr("using rxe1")).Times(2));
}

TEST(Verbs, RunsOnAnAdapterThatTakesNothingInline) { succeed_on_verbs("no_inline"); }

TEST(Verbs, AStalledImmediateNotifiesNoLaterSegment) { succeed_on_verbs("stalled_immediate"); }

TEST(Verbs, SplitsTransfersAtThePortsLargestMessage) { succeed_on_verbs("long_transfers"); }

TEST(Selection, AnEthernetPortMeansRoceBetweenHosts) {
  const Outcome outcome =
      launch(2, scenario("talk", {runfile("test/softroce/as_own_host"), "1"}), {});
  EXPECT_THAT(outcome.out, HasSubstr("roce")) << outcome.describe();
}

TEST(Scale, TalkingToTwoOf64TakesQueuePairsForThoseAndTheCollectivePartners) {
  constexpr unsigned kRanks = 64;
  constexpr unsigned kCollectivePartners = 2 * 6;
  const Outcome outcome = launch(kRanks, scenario("ring"), {{"GASPI_TRANSPORT", "roce"}});
  ASSERT_EQ(outcome.status, 0) << outcome.describe();
  const Words lines = split(outcome.out, '\n');
  ASSERT_EQ(lines.size(), kRanks);
  for (const std::string& line : lines) {
    const Words fields = split(line, ' ');
    const unsigned long for_collectives = std::stoul(fields.at(2));
    EXPECT_LE(for_collectives, kCollectivePartners);
    // Each neighbour takes one for the queue, and one for messages once a barrier flushes it.
    EXPECT_THAT(std::stoul(fields.at(3)) - for_collectives, AllOf(testing::Ge(2), testing::Le(4)));
  }
}

}  // namespace
}  // namespace gasket::test
