// Folds the axes of a mesh or torus into the axes of a grid. Each axis of the grid follows a walk
// through some of the network's, in which every step is one hop.
#pragma once

#include "runtime/topology/mappers/geometry.h"

namespace gasket::topology {

// Coordinates for each host.
struct Positions {
  std::uint32_t of(std::uint32_t host, std::size_t axis) const {
    return values[host * axes + axis];
  }

  std::size_t axes;
  std::vector<std::uint32_t> values;
};

// The planes of the network that hold hosts, numbered without gaps.
struct Occupancy {
  struct Axis {
    std::uint32_t extent;
    bool closed;  // its last plane is next to its first
  };

  explicit Occupancy(const Network& network);

  std::vector<Axis> axes;
  Positions positions;
};

// For each axis of the network, the axis of the grid that walks through it.
using Folding = std::vector<std::size_t>;

// The `count` most promising foldings, the best first.
std::vector<Folding> plan_foldings(const Occupancy& occupancy, const Box& grid, std::size_t count);

// Where each host comes in the walk of each of the grid's axes.
Positions fold(const Occupancy& occupancy, const Box& grid, const Folding& folding);

}  // namespace gasket::topology
