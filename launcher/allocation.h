// The hosts that a batch system has given to the job that this process is in.
#pragma once

#include <optional>

#include "launcher/placement.h"

namespace gasket::launch {

// One rank for each slot of a Slurm, PBS, LSF or Grid Engine allocation, or for its first `ranks`
// slots. More ranks than slots are shared out in proportion. Nothing outside an allocation. Throws
// Error.
std::optional<Placement> place_in_allocation(std::optional<Rank> ranks);

}  // namespace gasket::launch
