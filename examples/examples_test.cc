#include <gtest/gtest.h>

#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

Outcome run_example(int ranks, const std::string& name, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), runfile("examples/" + name));
  if (name == "checkpoint") arguments.insert(arguments.begin(), "--tolerate-failures");
  arguments.insert(arguments.begin(), {installed("bin/gaspi_run"), "-n", std::to_string(ranks)});
  return run({arguments});
}

void expect_output(const Outcome& outcome, const std::string& part) {
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_NE(outcome.out.find(part), std::string::npos) << part << "\n" << outcome.describe();
}

TEST(Examples, HelloGreetsFromEveryRank) {
  const Outcome outcome = run_example(2, "hello");
  for (const int rank : {0, 1}) expect_output(outcome, text("Hello from rank {} of 2 on ", rank));
}

TEST(Examples, RingCountsItsHops) {
  for (const int ranks : {1, 3}) {
    expect_output(run_example(ranks, "ring"), text("The token made {} hops", 100 * ranks));
  }
}

TEST(Examples, HeatGivesOneChecksumOnAnyNumberOfRanks) {
  const std::vector<std::string> arguments = {"101", "57"};
  const Outcome alone = run_example(1, "heat", arguments);
  expect_output(alone, "matches the serial run");
  const std::string result = alone.out.substr(alone.out.find("57 steps: checksum"));
  expect_output(run_example(6, "heat", arguments), result);
}

TEST(Examples, HeatTakesTilesOfOneCell) {
  expect_output(run_example(4, "heat", {"2", "5"}), "matches the serial run");
}

TEST(Examples, HeatRefusesASizeThatIsNoNumber) {
  const Outcome outcome = run_example(1, "heat", {"1e3"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_NE(outcome.err.find("SIZE is \"1e3\""), std::string::npos) << outcome.describe();
}

TEST(Examples, CheckpointSurvivesADeath) {
  const Outcome outcome = run_example(2, "checkpoint");
  expect_output(outcome, "Back to step 40, with a team of 1");
  expect_output(outcome, "matches the serial run");
}

TEST(Examples, CheckpointSucceedsWithoutRankZero) {
  expect_output(run_example(3, "checkpoint", {"0"}), "matches the serial run");
}

TEST(Examples, CheckpointSurvivesTheDeathOfARankAndThenOfItsKeeper) {
  const Outcome outcome = run_example(4, "checkpoint", {"2", "3"});
  expect_output(outcome, "2 of 4 ranks finished");
  expect_output(outcome, "matches the serial run");
}

}  // namespace
}  // namespace gasket::test
