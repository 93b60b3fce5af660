// gaspi_run leaves to a script what rank 0 does not read, wherever that rank is.
#include "test/cluster/job_on_hosts.h"

namespace gasket::test {
namespace {

class Stdin : public JobOnHosts, public testing::WithParamInterface<const char*> {
 protected:
  // In `script`, $RUN starts one rank on the host of the parameter.
  Outcome in_script(const std::string& script, const std::string& input = "") const {
    const std::string machines = cluster_->folder().write("machines", GetParam());
    const std::string command = text("{} -m {}", installed("bin/gaspi_run"), machines);
    return run(cluster_->on(0, {{"sh", "-c", script}, {{"RUN", command}}, input}));
  }
};

TEST_P(Stdin, ThatNoRankReadsIsLeftToALoop) {
  EXPECT_EQ(in_script("seq 3 | while read n; do $RUN echo case $n; done").out,
            "case 1\ncase 2\ncase 3\n");
}

TEST_P(Stdin, LosesOnlyWhatRankZeroHasRead) {
  const std::string input = binary_noise(200'000);
  const std::string share = "$RUN dd bs=1000 count=70 iflag=fullblock status=none; echo -n +; cat";
  const std::string expected = input.substr(0, 70'000) + '+' + input.substr(70'000);
  EXPECT_TRUE(in_script(share, input).out == expected) << "from a file";
  EXPECT_TRUE(in_script(text("cat | ({})", share), input).out == expected) << "from a pipe";
}

TEST_P(Stdin, CanBeTurnedOff) {
  EXPECT_EQ(in_script("$RUN --no-stdin wc -c; cat", "kept\n").out, "0\nkept\n");
}

INSTANTIATE_TEST_SUITE_P(RankZeroOn, Stdin, testing::Values("node0", "node1"));

}  // namespace
}  // namespace gasket::test
