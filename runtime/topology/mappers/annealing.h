#pragma once

#include "runtime/topology/cost.h"

namespace gasket::topology {

// Lets hosts of equal size trade their parts of the grid, in search of fewer hops. The work is
// bounded, and the result is the same on every run, but it may be worse than `hosts`.
HostMap anneal(const MappingProblem& problem, HostMap hosts);

}  // namespace gasket::topology
