// Prints each mapper's cost, and the time of the whole choice, on a range of problems.
#include <chrono>
#include <cstdio>
#include <functional>

#include "runtime/base/error.h"
#include "runtime/config/core_services.h"
#include "runtime/plugin/loader.h"
#include "runtime/topology/mapping.h"
#include "runtime/topology/sample_problems.h"

namespace gasket::topology {
namespace {

using Shape = Network::Shape;

struct Case {
  std::string grid_name;
  Grid grid;
  Extents host_sizes;
  Shape shape = Shape::flat;
  Extents network{};
};

std::vector<Case> cases() {
  const auto open = [](const Extents& extents) { return make_grid(extents, false); };
  const auto ring = [](const Extents& extents) { return make_grid(extents, true); };
  const std::vector<Grid::Neighbour> diagonals = {
      {{1, 1}, 1}, {{-1, -1}, 1}, {{1, -1}, 1}, {{-1, 1}, 1}};
  const std::vector<Grid::Neighbour> far = {{{1, 0}, 1},  {{-1, 0}, 1}, {{0, 1}, 1},
                                            {{0, -1}, 1}, {{8, 0}, 4},  {{-8, 0}, 4}};
  return {
      {"periodic", ring({64, 64}), {64}},
      {"periodic", ring({16, 16, 16}), {64}},
      {"open", open({50, 48}), {48}},
      {"open", open({37, 41}), {24, 64, 40}},
      {"periodic", ring({13, 11, 17}), {48}},
      {"27 points", sample::with_stencil(ring({12, 12, 12}), sample::box_stencil(3, 4)), {36}},
      {"diagonals only", sample::with_stencil(ring({48, 48}), diagonals), {64}},
      {"heavy edges 8 apart", sample::with_stencil(open({48, 48}), far), {64}},
      {"periodic", ring({5, 3, 2}), {1}, Shape::torus, {5, 3, 2}},
      {"periodic", ring({10, 6, 4}), {8}, Shape::torus, {5, 3, 2}},
      {"periodic", ring({64, 64}), {64}, Shape::torus, {4, 4, 4}},
      {"periodic", ring({8, 8, 8}), {1}, Shape::torus, {32, 16}},
      {"periodic", ring({16, 16, 8}), {16}, Shape::torus, {8, 8, 8}},
      {"open", open({20, 15}), {1}, Shape::mesh, {8, 8, 8}},
      {"open", open({37, 41}), {24, 64, 40}, Shape::mesh, {4, 4, 4}},
      {"periodic", ring({64, 64}), {64}, Shape::tree, {4, 4, 6}},
      {"open", open({13, 11, 17}), {24, 64, 40}, Shape::tree, {6, 16}},
      {"diagonals only", sample::with_stencil(ring({255, 257}), diagonals), {64}},
      {"open", open({255, 257}), {64}},
      {"periodic", ring({51, 5, 257}), {24, 64, 40}, Shape::tree, {8, 8, 32}},
      {"periodic", ring({255, 257}), {1}, Shape::torus, {41, 41, 41}},
      {"27 points",
       sample::with_stencil(ring({15, 17, 257}), sample::box_stencil(3, 4)),
       {15},
       Shape::torus,
       {17, 17, 17}},
  };
}

Network network_for(const Case& sample, std::size_t hosts) {
  std::mt19937 random;
  if (sample.shape == Shape::flat) return sample::flat(hosts);
  if (sample.shape == Shape::tree) return sample::tree(sample.network, hosts, random);
  return sample::lattice(sample.shape, sample.network, hosts, random);
}

void measure(const Case& sample, const std::vector<Candidate>& mappers, Services& services) {
  const Extents extents = extents_of(sample.grid);
  const auto members = sample::members(volume(extents, kMaxRanks), sample.host_sizes, 2);
  const Network network = network_for(sample, members.back().host + 1);

  const auto start = std::chrono::steady_clock::now();
  const MappingProblem problem = pose_problem(sample.grid, members, network);
  const Mapping mapping = choose_mapping(problem, services);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  constexpr const char* kShapes[] = {"flat", "mesh ", "torus ", "tree "};
  std::string row =
      text("| {}, {} | {} | {}{} |", describe(extents), sample.grid_name, problem.host_count(),
           kShapes[int(sample.shape)], describe(sample.network));
  for (const Candidate& mapper : mappers) {
    try {
      row += text(" {} |", cost_of(problem, mapper.open<Mapper>(services)->propose(problem)).hops);
    } catch (const Error&) {
      row += " |";
    }
  }
  std::puts(text("{} {} | {:.1f} |", row, mapping.mapper, time.count()).c_str());
}

}  // namespace
}  // namespace gasket::topology

int main() try {
  using namespace gasket;
  // The networks are made here, but the mapper that uses them asks whether there is one.
  ::setenv("GASPI_TOPOLOGY_FILE", "generated", 1);
  ::setenv("GASPI_PLUGIN_PATH", "prefix/lib64/gasket", 0);
  CoreServices services;
  const std::vector<Candidate> mappers = PluginLoader(services).query_all(Mapper::kFramework);
  std::string heading = "| Grid | Hosts | Network |";
  for (const Candidate& mapper : mappers) heading += text(" {} |", mapper.name);
  std::puts((heading + " Chosen | ms |").c_str());
  for (const auto& sample : topology::cases()) topology::measure(sample, mappers, services);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
