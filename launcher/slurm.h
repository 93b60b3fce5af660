#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/placement.h"

namespace gasket::launch {

// The nodes of the Slurm allocation that this process is in; none outside one.
std::vector<std::string> slurm_nodes();

// One rank for each task of the allocation, or for its first `ranks` tasks. More ranks than tasks
// are shared out in proportion. Throws Error.
Placement slurm_placement(std::optional<Rank> ranks);

}  // namespace gasket::launch
