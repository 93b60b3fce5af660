// What a placement costs. An edge leads from a cell to one of its stencil's neighbours, and counts
// as often as its weight says.
#pragma once

#include <algorithm>
#include <tuple>

#include "runtime/plugin/mapper.h"

namespace gasket::topology {

// Less is better, and an earlier field outranks all later ones.
struct Cost {
  double hops = 0;            // of all edges together
  std::uint32_t longest = 0;  // the most hops of one edge
  double off_host = 0;        // edges between hosts
  double busiest_host = 0;    // the most edges that leave one host
  double off_numa_node = 0;   // edges between the NUMA nodes of a host

  auto fields() const { return std::tie(hops, longest, off_host, busiest_host, off_numa_node); }
  bool operator<(const Cost& other) const { return fields() < other.fields(); }
};

// For each cell, the host of the member that sits there.
using HostMap = std::vector<std::uint32_t>;

// Links crossed in a mesh or torus, and switches crossed in a tree. 1 in a flat network.
inline std::uint32_t hops_between(const Network& network, std::uint32_t one, std::uint32_t other) {
  if (one == other) return 0;
  const Network::Place& from = network.places[one];
  const Network::Place& to = network.places[other];
  if (!network.is_lattice()) {
    const auto [down, up] = std::ranges::mismatch(from, to);
    return std::uint32_t((from.end() - down) + (to.end() - up) + 1);
  }
  std::uint32_t hops = 0;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    const std::uint32_t direct = std::max(from[axis], to[axis]) - std::min(from[axis], to[axis]);
    const bool wraps = network.shape == Network::Shape::torus;
    hops += wraps ? std::min(direct, network.extents[axis] - direct) : direct;
  }
  return std::max(hops, 1U);
}

// Calls visit(neighbour, weight) for each edge that starts at `cell`.
template <typename Visit>
void for_each_edge(const MappingProblem& problem, std::size_t cell, Visit visit) {
  const std::span<const Cell> neighbours = problem.neighbours_of(cell);
  for (std::size_t entry = 0; entry < neighbours.size(); ++entry) {
    if (neighbours[entry] != kNoCell) visit(neighbours[entry], problem.grid.stencil[entry].weight);
  }
}

// All but `off_numa_node`.
Cost cost_between_hosts(const MappingProblem& problem, const HostMap& hosts);

Cost cost_of(const MappingProblem& problem, const Placement& placement);

// Members in the order of their ranks.
Placement identity_placement(std::size_t size);

}  // namespace gasket::topology
