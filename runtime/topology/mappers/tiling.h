// Plans how to cut a box into slabs, the slabs into strips, and so on down to the parts.
#pragma once

#include <optional>

#include "runtime/topology/mappers/geometry.h"

namespace gasket::topology {

struct Tiling {
  AxisOrder order;
  Extents slabs;  // along each axis. The last of `order` takes as many as there are parts left.
  double estimate;
};

struct Tilings {
  std::optional<Tiling> exact;  // the best with flat cuts and equal parts, as Nodecart makes them
  std::vector<Tiling> jagged;   // the most promising of the others, which have steps in their cuts
};

Tilings plan_tilings(const Box& box, std::size_t parts);

}  // namespace gasket::topology
