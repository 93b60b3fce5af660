// Scotch partitions the stencil's graph, and so finds what no cut along the axes can: the two
// halves of a chequerboard, or combs that follow long edges. On other stencils it does worse than
// the direct constructions, and it is not asked.

// Its header needs these two.
#include <cstdint>
#include <cstdio>

#if __has_include(<scotch.h>)
#include <scotch.h>
#else
#include <scotch/scotch.h>
#endif

#include <cmath>
#include <map>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/topology/mappers/function_mapper.h"
#include "runtime/topology/mappers/hierarchy.h"

namespace gasket::topology {
namespace {

// Keeps it within about a quarter of a second.
constexpr std::size_t kMaxEdges = 1 << 18;
// Scotch adds up weights in 32 bits.
constexpr double kMaxTotalWeight = 1 << 26;

void check_scotch(int status) {
  if (status != 0) throw Error(Status::error, "Scotch has failed");
}

template <typename Object, int (*kInit)(Object*), void (*kExit)(Object*)>
class Scotch {
 public:
  Scotch() { check_scotch(kInit(&object_)); }
  Scotch(const Scotch&) = delete;
  Scotch& operator=(const Scotch&) = delete;
  ~Scotch() { kExit(&object_); }

  Object* get() { return &object_; }

 private:
  Object object_;
};

// The stencil's edges without their direction, in compressed rows.
struct UndirectedGraph {
  explicit UndirectedGraph(const MappingProblem& problem) {
    std::vector<std::map<Cell, double>> rows(problem.size());
    double total = 0;
    for (std::size_t cell = 0; cell < problem.size(); ++cell) {
      for_each_edge(problem, cell, [&](Cell neighbour, double weight) {
        rows[cell][neighbour] += weight;
        rows[neighbour][Cell(cell)] += weight;
        total += 2 * weight;
      });
    }
    const double scale = total > kMaxTotalWeight ? kMaxTotalWeight / total : 1;
    for (const auto& row : rows) {
      for (const auto& [neighbour, weight] : row) {
        ends.push_back(neighbour);
        weights.push_back(SCOTCH_Num(std::ceil(weight * scale)));
      }
      starts.push_back(SCOTCH_Num(ends.size()));
    }
  }

  std::vector<SCOTCH_Num> starts{0};
  std::vector<SCOTCH_Num> ends;
  std::vector<SCOTCH_Num> weights;
};

std::vector<SCOTCH_Num> partition_graph(const UndirectedGraph& edges,
                                        const std::vector<SCOTCH_Num>& sizes) {
  std::vector<SCOTCH_Num> parts(edges.starts.size() - 1);
  Scotch<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit> graph;
  check_scotch(SCOTCH_graphBuild(graph.get(), 0, SCOTCH_Num(parts.size()), edges.starts.data(),
                                 nullptr, nullptr, nullptr, SCOTCH_Num(edges.ends.size()),
                                 edges.ends.data(), edges.weights.data()));
  Scotch<SCOTCH_Arch, SCOTCH_archInit, SCOTCH_archExit> hosts;
  check_scotch(SCOTCH_archCmpltw(hosts.get(), SCOTCH_Num(sizes.size()), sizes.data()));
  Scotch<SCOTCH_Strat, SCOTCH_stratInit, SCOTCH_stratExit> strategy;
  check_scotch(SCOTCH_stratGraphMapBuild(
      strategy.get(), SCOTCH_STRATBALANCE | SCOTCH_STRATRECURSIVE, SCOTCH_Num(sizes.size()), 0));

  // One thread, and random numbers of its own: the program may use Scotch too.
  Scotch<SCOTCH_Context, SCOTCH_contextInit, SCOTCH_contextExit> context;
  check_scotch(SCOTCH_contextRandomClone(context.get()));
  SCOTCH_contextRandomSeed(context.get(), 1);
  check_scotch(SCOTCH_contextThreadSpawn(context.get(), 1, nullptr));
  Scotch<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit> bound;
  check_scotch(SCOTCH_contextBindGraph(context.get(), graph.get(), bound.get()));
  check_scotch(SCOTCH_graphMap(bound.get(), hosts.get(), strategy.get(), parts.data()));
  return parts;
}

// Scotch aims at the sizes but does not promise them. What does not fit goes where there is room.
HostMap with_exact_sizes(const std::vector<SCOTCH_Num>& parts, std::vector<SCOTCH_Num> room) {
  HostMap hosts(parts.begin(), parts.end());
  std::vector<std::size_t> surplus;
  for (std::size_t cell = 0; cell < hosts.size(); ++cell) {
    if (--room.at(hosts[cell]) < 0) surplus.push_back(cell);
  }
  std::uint32_t host = 0;
  for (const std::size_t cell : surplus) {
    while (room[host] <= 0) ++host;
    --room[host];
    hosts[cell] = host;
  }
  return hosts;
}

bool is_single_step(const Grid::Neighbour& entry) {
  std::int64_t steps = 0;
  for (const std::int64_t offset : entry.offset) steps += std::abs(offset);
  return steps <= 1;
}

Offer query_scotch(Services& /*services*/) {
  return {30, text("Scotch {}.{}.{}, for stencils with diagonal or long edges", SCOTCH_VERSION,
                   SCOTCH_RELEASE, SCOTCH_PATCHLEVEL)};
}

Placement map_by_graph(const MappingProblem& problem) {
  if (std::ranges::all_of(problem.grid.stencil, is_single_step)) {
    throw Error(Status::bad_environment, "the stencil has no diagonal or long edge");
  }
  if (problem.neighbours.size() > kMaxEdges) {
    throw Error(Status::bad_environment, text("the grid has more than {} edges", kMaxEdges));
  }
  const std::vector<std::uint32_t> members = host_sizes(problem);
  const std::vector<SCOTCH_Num> sizes(members.begin(), members.end());
  return seat_members(problem,
                      with_exact_sizes(partition_graph(UndirectedGraph(problem), sizes), sizes));
}

}  // namespace

GASKET_COMPONENT(Mapper, "scotch", query_scotch, open_function_mapper<map_by_graph>);

}  // namespace gasket::topology
