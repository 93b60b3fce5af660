#pragma once

#include <vector>

#include "launcher/agent/plan.h"

namespace gasket::launch {

// An argument for sched_setaffinity.
using CpuMask = std::vector<unsigned long>;

// The cores or NUMA nodes of this host, cut down to the CPUs that this process may use. The ranks
// take them in turn. Empty for Binding::none.
std::vector<CpuMask> binding_places(Binding binding);

}  // namespace gasket::launch
