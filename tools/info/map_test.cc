#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <sstream>

#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::info {
namespace {

using Point = std::array<int, 3>;
constexpr Point kTorus = {5, 3, 2};

class MapTest : public testing::Test {
 protected:
  MapTest() {
    for (int host = 0; host < 30; ++host) {
      hosts_.push_back(text("node_{}{}{}", host / 6, host / 2 % 3, host % 2));
      table_ += text("{} {} {} {}\n", hosts_.back(), host / 6, host / 2 % 3, host % 2);
    }
  }

  // The ranks of one host are not even adjacent.
  std::vector<std::string> shuffled_ranks(int per_host) const {
    std::vector<std::string> ranks;
    for (const std::string& host : hosts_) ranks.insert(ranks.end(), per_host, host);
    std::ranges::shuffle(ranks, std::mt19937(per_host));
    return ranks;
  }

  test::Outcome map(const std::vector<std::string>& options, const std::vector<std::string>& ranks,
                    const std::string& topology = "") const {
    test::Command command{{test::installed("bin/gaspi_info"), "-m", "machines"}};
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    command.directory = folder_.path();
    folder_.write("machines", join(ranks, "\n"));
    folder_.write("network", topology);
    if (!topology.empty()) command.environment["GASPI_TOPOLOGY_FILE"] = "network";
    return test::run(command);
  }

  std::vector<std::string> hosts_;
  std::string table_ = "torus 5 3 2\n";
  test::ScratchFolder folder_;
};

// Worked out from the printed lines and the hosts' names alone.
int most_hops(const std::string& output, const std::vector<std::string>& ranks, const Point& grid) {
  std::map<Point, std::string> host_at;
  std::istringstream lines(output);
  std::string host;
  Point point;
  for (std::size_t rank = 0; lines >> rank >> host >> point[0] >> point[1] >> point[2];) {
    EXPECT_EQ(rank, host_at.size());
    EXPECT_EQ(host, ranks.at(rank));
    host_at[point] = host;
  }
  EXPECT_EQ(host_at.size(), ranks.size());
  int most = 0;
  for (const auto& [here, from] : host_at) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Point there = here;
      there[axis] = (there[axis] + 1) % grid[axis];
      int hops = 0;
      for (std::size_t digit = 0; digit < 3; ++digit) {
        const int apart = std::abs(from[5 + digit] - host_at.at(there)[5 + digit]);
        hops += std::min(apart, kTorus[digit] - apart);
      }
      most = std::max(most, hops);
    }
  }
  return most;
}

TEST_F(MapTest, EveryNeighbourIsOneHopAwayOnTheTorus) {
  for (const auto& [per_host, grid] : {std::pair(1, kTorus), std::pair(8, Point{10, 6, 4})}) {
    const std::vector<std::string> ranks = shuffled_ranks(per_host);
    const std::vector<std::string> options = {"--map", text("{}x{}x{}", grid[0], grid[1], grid[2]),
                                              "--periodic"};
    for (const std::string& topology : {table_, std::string("torus 5 3 2\nnode_{x}{y}{z}\n")}) {
      const test::Outcome outcome = map(options, ranks, topology);
      ASSERT_EQ(outcome.status, 0) << outcome.describe();
      EXPECT_EQ(most_hops(outcome.out, ranks, grid), 1);
      EXPECT_THAT(outcome.out, testing::HasSubstr("\n# mapper: network\n"));
    }
    EXPECT_GT(most_hops(map(options, ranks).out, ranks, grid), 1);
  }
}

TEST_F(MapTest, TheCostStandsBesideIdentitys) {
  const test::Outcome outcome = map({"--map", "64x64", "--periodic", "-n", "4096"}, {"n[1-70]:64"});
  ASSERT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.out.substr(outcome.out.find('#')),
            "# mapper: node\n"
            "# cost in hops: 2048 (identity: 8192)\n"
            "# most hops between neighbours: 1 (identity: 1)\n"
            "# off-host edges: 2048 (identity: 8192)\n"
            "# most off-host edges of a host: 32 (identity: 128)\n"
            "# network: flat\n");
}

TEST_F(MapTest, ACountWithALeadingZeroIsDecimal) {
  const test::Outcome outcome = map({"--map", "10", "-n", "010"}, hosts_);
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
}

TEST_F(MapTest, BadInputIsNamedAndPrintsNoMap) {
  const std::pair<test::Outcome, const char*> cases[] = {
      {map({"--map", "5x3"}, hosts_), "a 5x3 grid does not have one cell for each of 30 ranks"},
      {map({"--map", "65536x65536x30"}, hosts_), "does not have one cell"},
      {map({"--map", "five"}, hosts_), "such as 5x3x2, not \"five\""},
      {map({"--map", "1"}, {"stray"}, table_), "network:1: the job's host \"stray\" is not in"},
      {map({"--map", "30"}, hosts_, table_ + "extra 0 0 0"), "network:32: extra has the same"},
  };
  for (const auto& [outcome, message] : cases) {
    EXPECT_EQ(outcome.status, 1) << outcome.describe();
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(message));
  }
  EXPECT_EQ(map({}, hosts_).status, 2);
}

}  // namespace
}  // namespace gasket::info
