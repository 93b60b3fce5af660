#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "layers/tagaspi/queue_groups.h"
#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"
#include "test/support/sanitizer.h"

namespace gasket::tagaspi {
namespace {

using test::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using Environment = std::map<std::string, std::string>;

// ThreadSanitizer cannot see the order that the system's OpenMP runtimes make between tasks.
constexpr const char* kUsualRuntime = test::kThreadSanitizer ? "alpi" : "gcc";
#define NEEDS_OPENMP() \
  if (test::kThreadSanitizer) GTEST_SKIP() << "ThreadSanitizer cannot follow OpenMP's tasks"

#define NEEDS_PROGRAM(name, source)                                           \
  if (!std::filesystem::exists(std::string("layers/tagaspi/test/") + (name))) \
  GTEST_SKIP() << source " is not installed"
#define NEEDS_LLVM() NEEDS_PROGRAM("scenarios_llvm", "clang or libomp")

Outcome launch(int ranks, const std::string& program, const std::string& arguments,
               Environment environment) {
  // Idle workers that spin would only starve the other ranks.
  environment.insert({{"OMP_WAIT_POLICY", "passive"}, {"GASPI_TRANSPORT", "shm"}});
  std::vector<std::string> command = {test::installed("bin/gaspi_run"), "--tolerate-failures", "-n",
                                      std::to_string(ranks), test::runfile(program)};
  for (const std::string& argument : split(arguments, ' ')) command.push_back(argument);
  return test::run({command, environment});
}

Outcome play(const std::string& runtime, int ranks, const std::string& scenario,
             const Environment& environment = {}) {
  return launch(ranks, "layers/tagaspi/test/scenarios_" + runtime, scenario, environment);
}

MATCHER_P(PassedOn, ranks, "") {
  const auto lines = split(arg.out, '\n');
  *result_listener << arg.describe();
  return arg.status == 0 && std::count(lines.begin(), lines.end(), "passed") == ranks;
}

class EachRuntime : public testing::TestWithParam<std::string> {
  void SetUp() override {
    if (GetParam() != "alpi") {
      NEEDS_OPENMP();
    }
    if (GetParam() == "llvm") {
      NEEDS_LLVM();
    }
  }
};

TEST_P(EachRuntime, HoldsATaskUntilAllItsNotificationsHaveArrived) {
  EXPECT_THAT(play(GetParam(), 1, "hold"), PassedOn(1));
}

TEST_P(EachRuntime, RefusesBadCallsAndHoldsNoTaskForThem) {
  const Outcome outcome = play(GetParam(), 1, "refuse");
  EXPECT_THAT(outcome, PassedOn(1));
  EXPECT_THAT(outcome.err, HasSubstr("tagaspi_write: called outside a task"));
}

TEST_P(EachRuntime, FailsAWaitWhoseSegmentIsDeleted) {
  EXPECT_THAT(play(GetParam(), 1, "delete"), PassedOn(1));
}

TEST_P(EachRuntime, FailsTheWaitsThatAreLeftAtTheEnd) {
  EXPECT_THAT(play(GetParam(), 1, "term"), PassedOn(1));
}

INSTANTIATE_TEST_SUITE_P(, EachRuntime, testing::Values("gcc", "llvm", "alpi"),
                         [](const auto& test) { return test.param; });

TEST(Launcher, TakesOnlyAnAcknowledgedDeathForHandled) {
  const auto with_grace = [](const char* scenario) {
    return test::Command{{test::installed("bin/gaspi_run"), "--failure-grace", "2", "-n", "2",
                          test::runfile("layers/tagaspi/test/scenarios_alpi"), scenario}};
  };
  test::Process acknowledging(with_grace("acknowledge"));
  EXPECT_THAT(test::run(with_grace("ignore")).err, HasSubstr("no rank has read its state vector"));
  EXPECT_THAT(acknowledging.finish().out, HasSubstr("passed"));
}

class EachTransport : public testing::TestWithParam<std::string> {
 protected:
  Environment transport() const { return {{"GASPI_TRANSPORT", GetParam()}}; }
};

TEST_P(EachTransport, NoSuccessorRunsEarlyOnGcc) {
  NEEDS_OPENMP();
  EXPECT_THAT(play("gcc", 2, "order 100000", transport()), PassedOn(2));
}

TEST_P(EachTransport, NoSuccessorRunsEarlyOnLlvm) {
  NEEDS_OPENMP();
  NEEDS_LLVM();
  EXPECT_THAT(play("llvm", 2, "order 100000", transport()), PassedOn(2));
}

TEST_P(EachTransport, NoSuccessorRunsEarlyOnAlpi) {
  EXPECT_THAT(play("alpi", 2, "order 100000", transport()), PassedOn(2));
}

TEST_P(EachTransport, WaitsOutAFullQueue) {
  EXPECT_THAT(play(kUsualRuntime, 2, "full", transport()), PassedOn(2));
}

TEST_P(EachTransport, ReleasesTasksWhenAPeerDiesAndGoesOnAfterwards) {
  EXPECT_THAT(play(kUsualRuntime, 3, "death", transport()), PassedOn(2));
}

TEST_P(EachTransport, ReleasesTasksWhoseQueueIsPurged) {
  EXPECT_THAT(play(kUsualRuntime, 2, "purge", transport()), PassedOn(2));
}

TEST_P(EachTransport, TheSolverMatchesASerialRun) {
  NEEDS_OPENMP();
  Environment environment = transport();
  environment["OMP_NUM_THREADS"] = "2";
  for (const char* options : {"-n 101 -s 12 -l 2", "-n 101 -s 12 -f"}) {
    const Outcome outcome = launch(3, "examples/tagaspi/gauss_seidel", options, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    EXPECT_THAT(outcome.out, HasSubstr("matches the serial run"));
  }
}

INSTANTIATE_TEST_SUITE_P(, EachTransport, testing::ValuesIn(split(TRANSPORTS, ',')),
                         [](const auto& test) { return test.param; });

TEST(Fortran, MakesEveryCall) {
  NEEDS_OPENMP();
  NEEDS_PROGRAM("every_call", "gfortran");
  EXPECT_THAT(launch(2, "layers/tagaspi/test/every_call", "", {}), PassedOn(2));
}

TEST(SoftRoce, NoSuccessorRunsEarly) {
  NEEDS_OPENMP();
  NEEDS_LLVM();
  if (const Outcome guest = test::run({{"test/softroce/softroce", "--check"}}); guest.status != 0) {
    GTEST_SKIP() << guest.err;
  }
  const Outcome outcome =
      test::run({.arguments = {test::runfile("test/softroce/softroce"), "bash", "-ec",
                               R"(for transport in verbs roce; do for program in "$2" "$3"; do
                          GASPI_TRANSPORT=$transport "$1" -n 2 "$program" order 480
                        done; done)",
                               "-", test::installed("bin/gaspi_run"),
                               test::runfile("layers/tagaspi/test/scenarios_gcc"),
                               test::runfile("layers/tagaspi/test/scenarios_llvm")},
                 .environment = {{"OMP_WAIT_POLICY", "passive"}},
                 .limit = std::chrono::seconds(600)});
  EXPECT_THAT(outcome, PassedOn(8));
}

TEST(QueueGroups, HandOutQueuesByTheirPolicy) {
  EXPECT_THAT(play(kUsualRuntime, 1, "groups"), PassedOn(1));
}

TEST(QueueGroups, ShareNoQueueBetweenNumaNodesUnlessTheyMust) {
  EXPECT_THAT(spread_over_cpus({{0, 2, 4}, {1, 3, 5}}, 4), ElementsAre(0, 2, 1, 3, 0, 2));
  EXPECT_THAT(spread_over_cpus({{0, 1}, {2, 3}, {4, 5}}, 2), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(spread_over_cpus({{2, 3}}, 8), ElementsAre(0, 1, 0, 1));
}

TEST(Polling, SleepsWhileNothingHappens) {
  const Outcome outcome = play("alpi", 1, "sleeps");
  ASSERT_THAT(outcome, PassedOn(1));
  long idle = -1;
  long awaiting = -1;
  double cpu_seconds = -1;
  ASSERT_TRUE(std::istringstream(outcome.out) >> idle >> awaiting >> cpu_seconds);
  EXPECT_LT(idle, 150);
  EXPECT_LT(awaiting - idle, 600);
  EXPECT_LT(cpu_seconds, 0.1) << "a thread spins";
}

TEST(Polling, KeepsToTheGivenPeriod) {
  for (const char* name : {"TAGASPI_POLLING_PERIOD", "TAGASPI_POLLING_FREQUENCY"}) {
    const Outcome outcome = play("alpi", 1, "sleeps", {{name, "200000"}});
    long idle = -1;
    long awaiting = -1;
    ASSERT_TRUE(std::istringstream(outcome.out) >> idle >> awaiting) << outcome.describe();
    EXPECT_LT(awaiting - idle, 50);
  }
  EXPECT_THAT(play(kUsualRuntime, 1, "hold", {{"TAGASPI_POLLING_PERIOD", "0"}}), PassedOn(1));
}

TEST(Starting, NamesABadPeriod) {
  for (const char* period : {"-5", "fast", "100us", "99999999999"}) {
    const Outcome outcome = play(kUsualRuntime, 1, "hold", {{"TAGASPI_POLLING_PERIOD", period}});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(text("TAGASPI_POLLING_PERIOD is '{}'", period)));
  }
}

TEST(Starting, RefusesAnotherVersionOfAlpi) {
  const Outcome outcome = play("alpi", 1, "hold", {{"ALPI_IS_TOO_NEW", "1"}});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("not compatible with 1.0"));
}

}  // namespace
}  // namespace gasket::tagaspi
