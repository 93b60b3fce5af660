// Starts the Global Arrays and ARMCI programs of this folder as real MPI jobs.
#include <gmock/gmock.h>

#include "runtime/base/text.h"
#include "test/cluster/cluster.h"

namespace gasket::test {
namespace {

using testing::HasSubstr;

constexpr const char* kArrays = "layers/armci/test/arrays";
constexpr const char* kCalls = "layers/armci/test/calls";

Command mpi_job(int ranks, const std::string& transport, const std::vector<std::string>& program) {
  Command command{
      {"mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-n", std::to_string(ranks)},
      {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
       {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
       {"OMPI_MCA_mpi_yield_when_idle", "1"},
       {"OMPI_MCA_pml", "ob1"},
       {"OMPI_MCA_btl", "self,vader"},
       {"OMPI_MCA_oob_tcp_if_include", "lo"},
       {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
       {"GASPI_TRANSPORT", transport}}};
  command.arguments.insert(command.arguments.end(), program.begin(), program.end());
  return command;
}

std::string output_of(const Command& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  return outcome.out;
}

const std::string& results_on_armci_mpi(int ranks) {
  static std::map<int, std::string> results;
  if (!results.contains(ranks)) {
    results[ranks] = output_of(mpi_job(ranks, "", {"layers/armci/test/arrays_mpi"}));
    EXPECT_THAT(results[ranks], testing::EndsWith("done\n"));
  }
  return results[ranks];
}

class OnOneHost : public testing::TestWithParam<std::string> {};

TEST_P(OnOneHost, GlobalArraysGivesTheResultsOfArmciMpi) {
  for (int ranks = 1; ranks <= 4; ++ranks) {
    EXPECT_EQ(output_of(mpi_job(ranks, GetParam(), {kArrays})), results_on_armci_mpi(ranks));
  }
}

TEST_P(OnOneHost, ArmciKeepsItsPromises) {
  EXPECT_EQ(output_of(mpi_job(3, GetParam(), {kCalls})),
            GetParam() == "shm" ? "1 domains\n" : "3 domains\n");
}

TEST_P(OnOneHost, TheExampleRuns) {
  EXPECT_THAT(output_of(mpi_job(4, GetParam(), {"examples/global_arrays/multiply"})),
              HasSubstr("on 4 ranks: 0 wrong"));
}

INSTANTIATE_TEST_SUITE_P(, OnOneHost, testing::Values("shm", "ofi"),
                         [](const auto& info) { return info.param; });

TEST(OnTwoHosts, GlobalArraysGivesTheResultsOfArmciMpi) {
  if (const std::string obstacle = Cluster::obstacle(); !obstacle.empty()) GTEST_SKIP() << obstacle;
  const Cluster cluster(2);
  const auto on_hosts = [&](int ranks, const char* placement, const std::string& program) {
    Command command = mpi_job(ranks, "shm,ofi",
                              {"--host", "node0:2,node1:2", "--map-by", placement, "-x",
                               "GASPI_TRANSPORT", runfile(program)});
    command.environment["OMPI_MCA_btl"] = "self,tcp";
    command.environment.erase("OMPI_MCA_oob_tcp_if_include");
    command = cluster.on(0, command);
    command.environment["OMPI_MCA_plm_rsh_agent"] = command.environment.at("GASPI_SSH");
    return output_of(command);
  };
  for (int ranks = 1; ranks <= 4; ++ranks) {
    EXPECT_EQ(on_hosts(ranks, ranks == 4 ? "slot" : "node", kArrays), results_on_armci_mpi(ranks));
  }
  EXPECT_EQ(on_hosts(3, "slot", kCalls), "2 domains\n");
}

TEST(OnVerbs, GlobalArraysGivesTheResultsOfArmciMpi) {
  if (const Outcome guest = run({{"test/softroce/softroce", "--check"}}); guest.status != 0) {
    GTEST_SKIP() << guest.err;
  }
  std::string jobs = "true";  // all in one guest
  std::string expected;
  Command command;
  for (int ranks = 1; ranks <= 4; ++ranks) {
    command = mpi_job(ranks, "verbs", {kArrays});
    jobs += " && " + join(command.arguments, " ");
    expected += results_on_armci_mpi(ranks);
  }
  command.arguments = {"test/softroce/softroce", "sh", "-c", jobs};
  command.limit = std::chrono::minutes(10);
  EXPECT_EQ(output_of(command), expected);
}

TEST(Mistakes, StopTheJobAndNameTheCall) {
  const std::map<std::string, std::string> messages = {
      {"address", "ARMCI_Put: the 8 bytes at 0x"},
      {"overrun", "ARMCI_GetS: the 32 bytes at 0x"},
      {"stride", "ARMCI_PutS: target stride 0 is 8, less than the 16 bytes"},
      {"type", "ARMCI_AccS: 6 is not an ARMCI_ACC_ type"},
      {"rank", "ARMCI_Rmw: there is no rank 2"},
      {"mutex", "has no mutex 0"}};
  for (const auto& [mistake, message] : messages) {
    const Outcome outcome = run(mpi_job(2, "shm", {kCalls, mistake}));
    EXPECT_EQ(outcome.status, 1) << outcome.describe();
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace gasket::test
