#include "runtime/topology/mapping.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "runtime/base/error.h"
#include "runtime/config/core_services.h"
#include "runtime/plugin/loader.h"
#include "runtime/topology/sample_problems.h"
#include "test/support/files.h"

namespace gasket::topology {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Shape = Network::Shape;

// Only the staged mappers of this test's `data`, whatever else has been built.
std::string mapper_folder() { return std::filesystem::absolute("prefix/lib64/gasket"); }

CoreServices services_for(const std::string& mapper, const std::string& path = mapper_folder()) {
  ::setenv("GASPI_PLUGIN_PATH", path.c_str(), 1);
  ::setenv("GASPI_MAPPER", mapper.c_str(), 1);
  ::setenv("GASPI_TOPOLOGY_FILE", "made by the test", 1);
  return CoreServices();
}

Mapping mapped(const MappingProblem& problem, const std::string& mapper = "") {
  CoreServices services = services_for(mapper);
  return choose_mapping(problem, services);
}

std::size_t cells_in(const Grid& grid) { return volume(extents_of(grid), kMaxRanks); }

MappingProblem on_flat_network(const Grid& grid, const Extents& sizes, std::uint32_t numa = 1) {
  const auto members = sample::members(cells_in(grid), sizes, numa);
  return pose_problem(grid, members, sample::flat(members.back().host + 1));
}

MappingProblem on_network(const Grid& grid, const Network& network) {
  const auto per_host = std::uint32_t(cells_in(grid) / network.places.size());
  return pose_problem(grid, sample::members(cells_in(grid), {per_host}), network);
}

Network whole_lattice(Shape shape, const Extents& extents) {
  std::mt19937 random;
  return sample::lattice(shape, extents, volume(extents, kMaxRanks), random);
}

// The cost from first principles, without the neighbour table.
double hops_of(const MappingProblem& problem, const Placement& placement) {
  double hops = 0;
  for (std::size_t cell = 0; cell < problem.size(); ++cell) {
    for (const Grid::Neighbour& entry : problem.grid.stencil) {
      Coordinates there = coordinates_of(problem.grid, Cell(cell));
      for (std::size_t axis = 0; axis < there.size(); ++axis) there[axis] += entry.offset[axis];
      const Cell neighbour = cell_at(problem.grid, there);
      if (neighbour == kNoCell) continue;
      hops += double(entry.weight) * hops_between(problem.network,
                                                  problem.members[placement[cell]].host,
                                                  problem.members[placement[neighbour]].host);
    }
  }
  return hops;
}

bool is_bijection(Placement placement, std::size_t size) {
  std::ranges::sort(placement);
  return placement == identity_placement(size);
}

TEST(Grid, DimensionsAreAsEvenAsTheSizeAllows) {
  EXPECT_THAT(choose_extents(30, {0, 0, 0}), ElementsAre(5, 3, 2));
  EXPECT_THAT(choose_extents(72, {0, 0}), ElementsAre(9, 8));
  EXPECT_THAT(choose_extents(240, {0, 0, 0}), ElementsAre(8, 6, 5));
  EXPECT_THAT(choose_extents(65521, {0, 0, 0}), ElementsAre(65521, 1, 1));
  EXPECT_THAT(choose_extents(24, {0, 3, 0}), ElementsAre(4, 3, 2));
  EXPECT_THAT(choose_extents(6, {2, 3}), ElementsAre(2, 3));
  EXPECT_THROW(choose_extents(7, {0, 3}), Error);
  EXPECT_THROW(choose_extents(12, {2, 3}), Error);
  EXPECT_THROW(choose_extents(4, {65536, 65536, 0}), Error);
}

TEST(Grid, CoordinatesWrapOnlyAlongPeriodicAxes) {
  const Grid grid{{{3, false}, {4, true}}, axis_stencil(2)};
  EXPECT_THAT(coordinates_of(grid, 7), ElementsAre(1, 3));
  EXPECT_EQ(cell_at(grid, {1, -9}), 7);
  EXPECT_EQ(cell_at(grid, {3, 0}), kNoCell);
  EXPECT_EQ(cell_at(grid, {-1, 0}), kNoCell);
  const std::vector<Cell> table = neighbour_table(grid);
  EXPECT_THAT(std::vector(table.begin(), table.begin() + 4), ElementsAre(kNoCell, 4, 3, 1));
}

TEST(Cost, HopsFollowTheNetworksShape) {
  Network network{Shape::mesh, {5, 3}, {{0, 0}, {4, 2}, {0, 0}}};
  EXPECT_EQ(hops_between(network, 0, 0), 0);
  EXPECT_EQ(hops_between(network, 0, 1), 6);
  EXPECT_EQ(hops_between(network, 0, 2), 1);
  network.shape = Shape::torus;
  EXPECT_EQ(hops_between(network, 1, 0), 2);
  network = {Shape::tree, {}, {{0, 1}, {0, 1}, {0, 2}, {0}}};
  EXPECT_EQ(hops_between(network, 0, 1), 1);
  EXPECT_EQ(hops_between(network, 0, 2), 3);
  EXPECT_EQ(hops_between(network, 3, 0), 2);
}

TEST(NodeMapper, HostsGetCompactParts) {
  const Mapping square = mapped(on_flat_network(make_grid({64, 64}, true), {64}));
  EXPECT_EQ(square.mapper, "node");
  EXPECT_EQ(square.identity_cost.busiest_host, 128);
  EXPECT_EQ(square.cost.busiest_host, 32);
  const Mapping cube = mapped(on_flat_network(make_grid({16, 16, 16}, true), {64}));
  EXPECT_EQ(cube.identity_cost.busiest_host, 160);
  EXPECT_EQ(cube.cost.busiest_host, 96);
  const Mapping awkward = mapped(on_flat_network(make_grid({50, 48}, false), {48}));
  EXPECT_EQ(awkward.identity_cost.off_host, 4704);
  EXPECT_LE(awkward.cost.off_host, 1330);
}

TEST(NodeMapper, HeavyEdgesStayInsideHosts) {
  const std::vector<Grid::Neighbour> stencil = {{{1, 0}, 100}, {{0, 1}, 1}};
  const Mapping mapping =
      mapped(on_flat_network(sample::with_stencil(make_grid({16, 16}, true), stencil), {16}));
  EXPECT_EQ(mapping.cost.off_host, 16 * 16);
}

TEST(NodeMapper, NumaNodesGetCompactPartsToo) {
  const Mapping mapping = mapped(on_flat_network(make_grid({8, 8}, false), {64}, 4));
  EXPECT_EQ(mapping.identity_cost.off_numa_node, 2 * 7 * 8);
  EXPECT_EQ(mapping.cost.off_numa_node, 2 * 2 * 8);
}

TEST(NetworkMapper, AGridThatFoldsIntoTheNetworkHasAllNeighboursOneHopApart) {
  const Network torus = whole_lattice(Shape::torus, {5, 3, 2});
  for (const Extents& extents : std::vector<Extents>{{5, 3, 2},
                                                     {2, 5, 3},
                                                     {15, 2},
                                                     {6, 5},
                                                     {3, 10},
                                                     {30},
                                                     {5, 1, 6},
                                                     {10, 6, 4},
                                                     {8, 6, 5},
                                                     {20, 12},
                                                     {5, 6, 8},
                                                     {240}}) {
    for (const bool periodic : {false, true}) {
      EXPECT_EQ(mapped(on_network(make_grid(extents, periodic), torus)).cost.longest, 1)
          << describe(extents) << (periodic ? " periodic" : "");
    }
  }
  const Network mesh = whole_lattice(Shape::mesh, {3, 4, 5, 6});
  EXPECT_EQ(mapped(on_network(make_grid({12, 30}, true), mesh)).cost.longest, 1);
  EXPECT_EQ(mapped(on_network(make_grid({15, 24}, false), mesh)).cost.longest, 1);
}

TEST(NetworkMapper, ARingOnALineIsFolded) {
  EXPECT_EQ(
      mapped(on_network(make_grid({9, 8}, true), whole_lattice(Shape::mesh, {9, 8}))).cost.longest,
      2);
}

TEST(NetworkMapper, AnAllocationAcrossTheSeamOfATorusIsOnePiece) {
  Network network = whole_lattice(Shape::torus, {6, 5});
  network.extents = {16, 16};
  for (Network::Place& place : network.places) place = {(place[0] + 13) % 16, (place[1] + 14) % 16};
  EXPECT_EQ(mapped(on_network(make_grid({10, 12}, false), network)).cost.longest, 1);
}

TEST(NetworkMapper, EachSwitchGetsACompactPart) {
  std::mt19937 random;
  const Mapping mapping =
      mapped(on_network(make_grid({16, 16}, false), sample::tree({4, 4}, 16, random)));
  // Six cuts of 16 edges each way, of which the two between quadrants cross three switches.
  EXPECT_EQ(mapping.cost.hops, 2 * 16 * (4 * 1 + 2 * 3));
}

TEST(ScotchMapper, FindsTheTwoColoursOfAChequerboard) {
  if (!std::filesystem::exists(mapper_folder() + "/mapper_scotch.so")) {
    GTEST_SKIP() << "Scotch is not installed";
  }
  const MappingProblem problem = on_flat_network(
      sample::with_stencil(make_grid({8, 8}, true), {{{1, 1}, UINT32_MAX}, {{1, -1}, UINT32_MAX}}),
      {32});
  const Mapping mapping = mapped(problem);
  EXPECT_EQ(mapping.mapper, "scotch");
  EXPECT_EQ(mapping.cost.off_host, 0);
}

TEST(Choice, IdentityStaysWhereNothingIsGained) {
  const Mapping mapping = mapped(on_flat_network(make_grid({4, 3}, true), {12}));
  EXPECT_EQ(mapping.mapper, "identity");
  EXPECT_EQ(mapping.placement, identity_placement(12));
}

TEST(Choice, AForcedMapperIsObeyedOrRefused) {
  const MappingProblem problem = on_flat_network(make_grid({8, 8}, true), {16});
  EXPECT_EQ(mapped(problem, "Identity").placement, identity_placement(64));
  EXPECT_THAT([&] { mapped(problem, "best"); },
              ThrowsMessage<Error>(HasSubstr("\"best\" is not one of identity, network, node")));
  EXPECT_THAT([&] { mapped(problem, "network"); },
              ThrowsMessage<Error>(HasSubstr("GASPI_MAPPER=network cannot be met")));
}

TEST(Choice, AProposalThatIsNoBijectionIsDropped) {
  const MappingProblem problem = on_flat_network(make_grid({16, 16}, true), {16});
  const std::string path = mapper_folder() + ":runtime/topology";
  CoreServices free_choice = services_for("", path);
  EXPECT_EQ(choose_mapping(problem, free_choice).mapper, "node");
  CoreServices forced = services_for("faulty", path);
  EXPECT_THAT([&] { choose_mapping(problem, forced); },
              ThrowsMessage<Error>(HasSubstr("does not give every member one cell")));
}

TEST(Choice, TheLargestJobIsMapped) {
  std::mt19937 random;
  const auto members = sample::members(kMaxRanks, {64});
  const Mapping mapping =
      mapped(pose_problem(make_grid({255, 257}, true), members,
                          sample::lattice(Shape::torus, {11, 10, 10}, 1024, random)));
  EXPECT_TRUE(is_bijection(mapping.placement, kMaxRanks));
  EXPECT_LT(mapping.cost.hops, mapping.identity_cost.hops / 10);
}

class RandomProblem {
 public:
  explicit RandomProblem(unsigned seed) : random_(seed) {}

  MappingProblem make() {
    const Grid grid = make_random_grid();
    Extents sizes(up_to(3));
    for (std::uint32_t& size : sizes) size = up_to(2) == 1 ? up_to(20) : 1U << (up_to(5) - 1);
    auto members = sample::members(cells_in(grid), sizes, up_to(3));
    const std::size_t hosts = members.back().host + 1;
    if (up_to(2) == 1) std::ranges::shuffle(members, random_);
    return pose_problem(grid, members, make_network(hosts));
  }

 private:
  std::uint32_t up_to(std::uint32_t most) { return 1 + random_() % most; }

  Grid make_random_grid() {
    constexpr std::uint32_t kLargestExtent[] = {101, 17, 7, 4};
    Grid grid{std::vector<Grid::Axis>(up_to(4)), {}};
    const std::size_t axes = grid.axes.size();
    for (Grid::Axis& axis : grid.axes) axis = {up_to(kLargestExtent[axes - 1]), up_to(2) == 1};
    if (up_to(2) == 1) grid.stencil = axis_stencil(axes);
    for (std::uint32_t extra = up_to(4) - 1; extra > 0; --extra) {
      grid.stencil.push_back({std::vector<std::int32_t>(axes), up_to(9) - 1});
      for (std::int32_t& offset : grid.stencil.back().offset) offset = std::int32_t(up_to(7)) - 4;
    }
    return grid;
  }

  // Often with more places than hosts: a partial allocation.
  Network make_network(std::size_t hosts) {
    const auto shape = Shape(up_to(4) - 1);
    if (shape == Shape::flat) return sample::flat(hosts);
    Extents extents(up_to(4), 1);
    const std::size_t places = hosts * up_to(2);
    while (volume(extents, kMaxRanks) < places) ++extents[up_to(extents.size()) - 1];
    return shape == Shape::tree ? sample::tree(extents, hosts, random_)
                                : sample::lattice(shape, extents, hosts, random_);
  }

  std::mt19937 random_;
};

TEST(Properties, EveryProposalIsABijectionAndTheChoiceIsRepeatableAndNeverWorse) {
  CoreServices services = services_for("");
  const std::vector<Candidate> mappers = PluginLoader(services).query_all(Mapper::kFramework);
  std::map<std::string, unsigned> wins;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(text("seed {}", seed));
    const MappingProblem problem = RandomProblem(seed).make();
    const Mapping mapping = choose_mapping(problem, services);
    ++wins[mapping.mapper];
    ASSERT_TRUE(is_bijection(mapping.placement, problem.size()));
    const double hops = hops_of(problem, mapping.placement);
    EXPECT_EQ(mapping.cost.hops, hops);
    EXPECT_LE(hops, hops_of(problem, identity_placement(problem.size())));
    for (const Candidate& mapper : mappers) {
      Placement proposal;
      try {
        proposal = mapper.open<Mapper>(services)->propose(problem);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("is flat"), HasSubstr("no diagonal")));
        continue;
      }
      ASSERT_TRUE(is_bijection(proposal, problem.size())) << mapper.name;
      EXPECT_FALSE(cost_of(problem, proposal) < mapping.cost) << mapper.name;
      EXPECT_TRUE(mapper.name != mapping.mapper || proposal == mapping.placement) << mapper.name;
    }
  }
  for (const Candidate& mapper : mappers) EXPECT_GT(wins[mapper.name], 0) << mapper.name;
}

}  // namespace
}  // namespace gasket::topology
