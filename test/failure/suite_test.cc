// Whole jobs: how they start, and how they deal with a rank that is gone. The ranks' side of each
// test is the scenario of that name in ranks/.
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/failure/job.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

JobResult expect_job(const JobPlan& plan) {
  JobResult result = run_job(plan);
  EXPECT_TRUE(result.fault.empty()) << result.fault;
  return result;
}

void expect_quiet_job(const JobPlan& plan) { EXPECT_EQ(expect_job(plan).err, ""); }

bool on_shared_memory() { return transport_under_test().starts_with("shm"); }

// Every rank must fail with one line, which holds all the `words`.
void expect_failing_init(JobPlan plan, const std::vector<std::string>& words) {
  plan.scenario.insert(plan.scenario.begin(), "failing_init");
  const JobResult result = expect_job(plan);
  EXPECT_EQ(lines_with(result.err, "").size(), plan.ranks) << result.err;
  for (const std::string& word : words) {
    EXPECT_EQ(lines_with(result.err, word).size(), plan.ranks) << word << "\n" << result.err;
  }
}

// A UDP port on which no logger can listen: connected to itself, it refuses everybody else.
class SilentPort {
 public:
  SilentPort() {
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    socklen_t size = sizeof address_;
    checked(::bind(socket_.get(), address, size), "cannot bind");
    checked(::getsockname(socket_.get(), address, &size), "cannot find the port");
    checked(::connect(socket_.get(), address, size), "cannot connect");
  }

  std::string number() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  FileDescriptor socket_{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address_{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
};

TEST(Death, OfRankZeroReleasesEveryBlockedCall) {
  const JobResult result = expect_job({3, {"death", "0", "kill", "100000", "idle"}, 0});
  utsname system{};
  ::uname(&system);
  const std::string report = join(lines_with(result.err, "gaspi_run"), "\n");
  for (const std::string& word : std::vector<std::string>{"rank 0", system.nodename, "signal 9"}) {
    EXPECT_NE(report.find(word), std::string::npos) << word << "\n" << result.err;
  }
}

TEST(Death, OfARankThatHadStoppedAnsweringReleasesEveryBlockedCall) {
  expect_job({2, {"death", "1", "stop_and_kill", "20000", "busy"}, 1});
}

TEST(Death, InTheMidstOfTrafficSpoilsNoData) {
  expect_job({5, {"death", "2", "kill", "100000", "busy"}, 2});
}

TEST(Death, IsAnyEndButTermAndStatusZero) {
  expect_job({2, {"death", "1", "exit", "0", "idle"}, 1});
  expect_job({2, {"death", "0", "quit", "0", "idle"}, 0});
}

TEST(Death, ByExitInAHandlerKeepsItsStatus) {
  const JobResult result = expect_job({2, {"exit_in_handler"}, 1});
  EXPECT_EQ(lines_with(result.err, "status 3").size(), 1U) << result.err;
}

TEST(Death, MayBeTolerated) {
  expect_job({.ranks = 2,
              .scenario = {"death", "1", "kill", "0", "idle"},
              .victim = 1,
              .victim_is_a_failure = false,
              .launcher_options = {"--tolerate-failures"}});
}

TEST(Death, DoesNotEndAJobThatReadsItsStateVector) {
  expect_job({.ranks = 2,
              .scenario = {"outliving", "3"},
              .victim = 1,
              .launcher_options = {"--failure-grace", "2"}});
}

TEST(Death, FailsTheOthersInit) {
  expect_job({3, {"death_in_init", "0", "100000", "idle"}, 0});
  expect_job({2, {"death_in_init", "1", "0", "idle"}, 1});
}

TEST(Kill, EndsRankZeroAndIsNoFailure) { expect_job({3, {"kill", "0", "meek"}, 0, false}); }

TEST(Kill, InterruptsFirstAndThenInsists) {
  const JobResult result = expect_job({2, {"kill", "1", "stubborn"}, 1, false});
  EXPECT_EQ(lines_with(result.out, "interrupted").size(), 1U) << result.describe();
}

TEST(Term, DeliversWhatWasPostedAndIsNoDeath) { expect_job({3, {"early_term", "0", "term"}}); }
TEST(Term, IsImpliedByReturningZero) { expect_job({2, {"early_term", "1", "return"}}); }
TEST(Term, ReleasesBlockedThreads) { expect_quiet_job({2, {"blocked_at_term"}}); }
TEST(Term, RightAfterAPassiveReceiveLetsItsSenderSucceed) { expect_quiet_job({2, {"last_word"}}); }

TEST(Term, SucceedsRightAfterABarrierWithoutATimeout) {
  expect_quiet_job({3, {"term_without_timeout"}});
}

TEST(StoppedPeer, DoesNotHoldTheUsersDescriptorsInFlight) {
  if (!on_shared_memory()) GTEST_SKIP() << "only shm passes descriptors";
  expect_quiet_job({72, {"queues_to_a_stopped_rank"}});
}
TEST(StoppedPeer, MakesCallsTimeOutAndResumeOnce) { expect_quiet_job({2, {"stopped_peer"}}); }
TEST(StoppedPeer, HoldsUpNeitherDeletionNorTerm) { expect_job({2, {"stopped_at_term"}}); }

TEST(DeletedSegment, IsNeverWrittenAgain) { expect_job({2, {"deleted_under_fire"}}); }
TEST(DeletedSegment, IsSafeFromAPurgedRead) { expect_job({2, {"purged_read"}}); }
TEST(DeletedSegment, OfALargeGroupHidesItsSuccessorFromThoseWhoNeverUsedIt) {
  expect_job({17, {"deleted_unnoticed"}});
}

TEST(Flush, PutsAMappedWriteBeforeLaterLoads) {
  if (!on_shared_memory()) GTEST_SKIP() << "only shm writes through a mapping";
  expect_job({2, {"crossing_flags"}});
}

TEST(DeletedSegment, IsSafeFromAPeerThatWasStoppedInATransfer) {
  for (const char* direction : {"write", "read"}) {
    for (const char* memory : {"allocated", "bound"}) {
      expect_job({2, {"late_transfer", direction, memory}});
    }
  }
}

TEST(Init, IsNeededBeforeAnyCallAndTermEndsThat) { expect_quiet_job({2, {"whole_life", "2"}}); }
TEST(Init, WithoutALauncherMakesAJobOfOne) { expect_quiet_job({0, {"whole_life", "1"}}); }

TEST(Init, TimesOutAndResumes) {
  for (const char* latecomer : {"0", "1"}) {
    const ScratchFolder folder;
    expect_quiet_job({2, {"late_init", latecomer, "2", folder.path()}});
  }
}

TEST(Init, FailsOnAnUnknownTransport) {
  expect_failing_init({.ranks = 3, .scenario = {}, .environment = {{"GASPI_TRANSPORT", "pigeon"}}},
                      {"GASPI_TRANSPORT", "pigeon", "shm"});
}

TEST(Init, FailsOnAnUnavailableTransportWithoutFallingBack) {
  expect_failing_init(
      {.ranks = 2,
       .scenario = {},
       .environment = {{"GASPI_TRANSPORT", "verbs"}, {"GASPI_IB_DEVICE", "no_such_adapter"}}},
      {"verbs", "shm"});
}

TEST(Init, FailsWhenRanksDisagreeOnTheTransport) {
  expect_failing_init({2, {"1", "GASPI_TRANSPORT", on_shared_memory() ? "ofi" : "shm"}},
                      {"GASPI_TRANSPORT", "shm"});
}

TEST(Init, FailsEverywhereOnOneRanksBadSetting) {
  expect_failing_init({3, {"2", "GASPI_FAILURE_TIMEOUT", "soon"}},
                      {"GASPI_FAILURE_TIMEOUT", "soon", "number"});
  expect_failing_init({2, {"0", "GASPI_LOG_LEVEL", "loud"}}, {"GASPI_LOG_LEVEL", "loud", "debug"});
}

TEST(Init, WarnsOfANearMiss) {
  const JobResult result = expect_job(
      {.ranks = 1, .scenario = {"whole_life", "1"}, .environment = {{"GASPI_TRANSPROT", "ofi"}}});
  const std::vector<std::string> warnings = lines_with(result.err, "GASPI_TRANSPROT");
  ASSERT_EQ(warnings.size(), 1U) << result.err;
  EXPECT_NE(warnings[0].find("GASPI_TRANSPORT"), std::string::npos);
}

TEST(Configuration, OutOfRangeIsRefused) { expect_job({0, {"bad_configurations"}}); }
TEST(Configuration, MayShrinkEveryLimit) { expect_quiet_job({2, {"small_limits"}}); }
TEST(Configuration, MayRaiseEveryLimit) { expect_quiet_job({3, {"large_limits"}}); }
TEST(Configuration, MayDoWithoutNotifications) { expect_quiet_job({2, {"no_notifications"}}); }

TEST(Job, SurvivesAskingForASegmentLargerThanTheMachine) { expect_job({2, {"huge_segment"}}); }

TEST(Job, LeavesClosedStandardStreamsClosed) {
  for (const char* when : {"before", "after"}) expect_job({3, {"closed_streams", when}});
}

TEST(Job, GuardsBothEndsOfASegment) { expect_job({2, {"overrun"}}); }

TEST(Job, HasSegmentsLargerThanTheLimitOnFiles) {
  const JobResult result = expect_job({2, {"file_size_limit"}});
  EXPECT_EQ(lines_with(result.err, "ulimit -f").empty(), !on_shared_memory()) << result.err;
}

TEST(Job, NamesALimitOnFilesThatLeavesNoSharedMemory) {
  if (!on_shared_memory()) GTEST_SKIP() << "only shm keeps memory in files";
  expect_failing_init({.ranks = 2, .scenario = {}, .wrapper = {"prlimit", "--fsize=8192"}},
                      {"ulimit -f"});
}

TEST(Job, WaitsWhileTheUserHasTooManyDescriptorsInFlightAndThenSaysSo) {
  if (!on_shared_memory()) GTEST_SKIP() << "only shm passes descriptors";
  const JobResult result = expect_job({.ranks = 2,
                                       .scenario = {"descriptors_in_flight"},
                                       .environment = {{"GASPI_FAILURE_TIMEOUT", "2"}}});
  EXPECT_EQ(lines_with(result.err, "ulimit -n").size(), 1U) << result.err;
}

TEST(Job, RecoversFromRunningOutOfDescriptors) { expect_job({2, {"no_descriptors"}}); }

TEST(Job, GoesOnWithoutARankThatCanNeverOpenAFile) {
  if (!on_shared_memory()) GTEST_SKIP() << "the control channel is the same on every transport";
  for (const char* side : {"dials", "is_dialled"}) {
    const JobResult result = expect_job({.ranks = 4,
                                         .scenario = {"no_descriptors_for_good", side},
                                         .environment = {{"GASPI_FAILURE_TIMEOUT", "2"}}});
    EXPECT_EQ(lines_with(result.err, "drops out of the job: Too many open files").size(), 1U)
        << result.err;
  }
}

TEST(Job, GoesOnWithoutARankThatLacksMemory) {
  if (!kCanLimitMemory) GTEST_SKIP() << "a sanitizer needs address space of its own";
  expect_job({2, {"no_memory_to_answer"}});
  expect_job({3, {"full_heap"}});
}

TEST(Commit, FailsEverywhereIfOneMemberLacksMemory) {
  if (!kCanLimitMemory) GTEST_SKIP() << "a sanitizer needs address space of its own";
  expect_job({3, {"commit_without_memory"}});
}

TEST(RepairedLink, FailsWhatLostAMessageOnIt) {
  const std::filesystem::path plugin = runfile("test/transports/transport_lossy.so");
  for (const char* call : {"passive", "broadcast", "barrier"}) {
    expect_job({.ranks = 2,
                .scenario = {"repaired_link", call},
                .environment = {{"GASPI_TRANSPORT", "lossy"},
                                {"GASPI_PLUGIN_PATH", plugin.parent_path()}}});
  }
}

TEST(RepairedLink, FailsWhatWasUnderWayWhenARingCouldNotBeMade) {
  if (!on_shared_memory()) GTEST_SKIP() << "only shm needs a descriptor for a first message";
  for (const char* call : {"passive", "barrier"}) expect_job({2, {"repaired_link", call}});
}

TEST(Job, OfManyRanksRemakesGroupsAndSegments) {
  if (!on_shared_memory()) GTEST_SKIP() << "260 ranks on one host need shared memory";
  expect_quiet_job({260, {"remaking"}});
}

TEST(Job, AtRestUsesUnderTwoPercentOfACore) {
  const char* scale = std::getenv("GASKET_TEST_SCALE");
  const double slowness = scale == nullptr ? 1 : std::max(1.0, 1 / std::stod(scale));
  const JobResult result = expect_job({3, {"idle"}});
  const std::vector<std::string> reports = lines_with(result.out, "permille");
  EXPECT_EQ(reports.size(), 3U);
  for (const std::string& report : reports) {
    EXPECT_LT(std::stoi(split(report, ':').back()), 20 * slowness) << result.out;
  }
}

TEST(Job, PrintsToItsOutputUnlessMuted) {
  const SilentPort port;
  for (const std::size_t times : {1, 0}) {
    const JobResult result = expect_job({.ranks = 1,
                                         .scenario = {"printing", times == 1 ? "loud" : "muted"},
                                         .environment = {{"GASPI_LOGGER_PORT", port.number()}}});
    EXPECT_EQ(lines_with(result.out, "before init").size(), 1U) << result.out;
    for (const char* line : {"printf from 0", "printf_to from 0", "CPUs"}) {
      EXPECT_EQ(lines_with(result.out, line).size(), times) << line << "\n" << result.out;
    }
    const std::string counter = split(lines_with(result.out, "first counter").at(0), ':').back();
    EXPECT_GT(lines_with(result.out, counter).size(), 1U) << result.out;
  }
}

}  // namespace
}  // namespace gasket::test
