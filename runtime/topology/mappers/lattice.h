#pragma once

#include <functional>

#include "runtime/topology/cost.h"
#include "runtime/topology/mappers/geometry.h"

namespace gasket::topology {

using HostMapSink = std::function<void(HostMap)>;

// Passes on several ways to lay the grid on the hosts of a mesh or torus. If the hosts are alike,
// fill a box and the grid folds into it, one of them has all neighbours one hop apart.
void lay_on_lattice(const Geometry& geometry, const HostMapSink& sink);

}  // namespace gasket::topology
