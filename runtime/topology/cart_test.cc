// gaspix_cart_* in real jobs.
#include <gmock/gmock.h>

#include "GASPI_types.h"
#include "runtime/base/text.h"
#include "test/cluster/cluster.h"

namespace gasket::topology {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

test::Command job_of(Words options, const Words& scenarios) {
  options.insert(options.begin(), test::installed("bin/gaspi_run"));
  options.push_back(test::runfile("runtime/topology/cart_job"));
  options.insert(options.end(), scenarios.begin(), scenarios.end());
  return {options};
}

TEST(Cart, QueriesAgreeWithThePermutation) {
  for (const char* ranks : {"1", "6"}) {
    const test::Outcome outcome = test::run(job_of({"-n", ranks}, {"queries", "subgroups"}));
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    EXPECT_EQ(outcome.err, "");
  }
}

TEST(Cart, OneMembersBadArgumentsFailAllAndLeaveTheGroupUsable) {
  const test::Outcome outcome = test::run(job_of({"-n", "3"}, {"refusals"}));
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_THAT(outcome.err, HasSubstr("ranks 0 and 2 differ"));
  EXPECT_THAT(outcome.err, HasSubstr("a 3x2 grid does not have one cell for each of 3 ranks"));
}

TEST(Cart, CreationIsResumedAfterATimeout) {
  const test::Outcome outcome = test::run(job_of({"-n", "4"}, {"resumption"}));
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
}

TEST(Cart, TheDeathOfTheMappingMemberFailsTheOthers) {
  const test::Outcome outcome = test::run(job_of({"-n", "3", "--tolerate-failures"}, {"death"}));
  EXPECT_EQ(outcome.out, "survived\nsurvived\n") << outcome.describe();
}

TEST(Cart, OnlyTheLowestMembersSettingsCount) {
  const auto run_where = [](const std::string& rank_test, const std::string& setting) {
    const std::string script =
        text("[ $GASPI_RANK {} 0 ] && export {}; exec \"$@\"", rank_test, setting);
    return test::run(job_of({"-n", "4", "sh", "-c", script, "sh"}, {"print"}));
  };
  for (const char* setting : {"GASPI_TOPOLOGY_FILE=/no/such/file", "GASPI_MAPPER=/no/such/file"}) {
    const test::Outcome lowest = run_where("=", setting);
    EXPECT_EQ(split(lowest.out, '\n'), Words(4, text("error {}", int(GASPI_ERR_ENV))));
    EXPECT_THAT(split(lowest.err, '\n'), testing::ElementsAre(HasSubstr("/no/such/file")));
    const test::Outcome others = run_where("!=", setting);
    EXPECT_EQ(others.status, 0) << others.describe();
    EXPECT_THAT(others.out, testing::Not(HasSubstr("error")));
  }
}

TEST(Cart, AJobOnSeveralHostsSitsWhereGaspiInfoSays) {
  if (const std::string obstacle = test::Cluster::obstacle(); !obstacle.empty()) {
    GTEST_SKIP() << obstacle;
  }
  const test::Cluster cluster(4);
  const std::string machines = cluster.folder().write("dealt", "node[0-3]\nnode[0-3]\n");
  const std::string network =
      cluster.folder().write("network", "mesh 4\nnode0 2\nnode1 0\nnode2 3\nnode3 1\n");
  const auto run = [&](test::Command command) {
    command.environment["GASPI_TOPOLOGY_FILE"] = network;
    const test::Outcome outcome = test::run(cluster.on(0, command));
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    return outcome.out;
  };
  const std::string plan =
      run({{test::installed("bin/gaspi_info"), "--map", "4x2", "-m", machines}});
  EXPECT_THAT(plan, HasSubstr("# mapper: network\n# cost in hops: 12 "));
  const std::string job = run(job_of(
      {"-m", machines}, {"print", "weights", "queries", "subgroups", "random", "resumption"}));
  EXPECT_THAT(split(job, '\n'),
              testing::UnorderedElementsAreArray(split(plan.substr(0, plan.find('#')), '\n')));
}

}  // namespace
}  // namespace gasket::topology
