#pragma once

#include <string>
#include <vector>

#include "runtime/base/rank.h"

namespace gasket::launch {

// The nodes of the Slurm allocation that this process is in; none outside one.
std::vector<std::string> slurm_nodes();

struct HostSlots {
  std::string host;
  Rank slots;
};

// Its tasks on each of them. Throws Error.
std::vector<HostSlots> slurm_tasks();

}  // namespace gasket::launch
