// Grids and machines for the tests and the benchmark.
#pragma once

#include <random>

#include "runtime/topology/grid.h"

namespace gasket::topology::sample {

Grid with_stencil(Grid grid, std::vector<Grid::Neighbour> stencil);

// All offsets from -1 to 1. An edge weighs `side` for each axis along which it does not move.
std::vector<Grid::Neighbour> box_stencil(std::size_t axes, std::uint32_t side);

Network flat(std::size_t hosts);

// Of all places, `hosts` are drawn at random, in random order.
Network lattice(Network::Shape shape, const Extents& extents, std::size_t hosts,
                std::mt19937& random);
// `fan_outs` counts the children of a switch at each level, from the root down.
Network tree(const Extents& fan_outs, std::size_t hosts, std::mt19937& random);

// Fills the hosts in order, taking turns through `sizes`, and deals each host's members out to its
// NUMA nodes.
std::vector<MappingProblem::Member> members(std::size_t count, const Extents& sizes,
                                            std::uint32_t numa_nodes = 1);

}  // namespace gasket::topology::sample
