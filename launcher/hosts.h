// Where a job's ranks run, and how each host is reached.
#pragma once

#include <optional>

#include "launcher/placement.h"

namespace gasket::launch {

// By the machine file if there is one, else in the allocation that this process is in, else on this
// host. Contacts nobody. Throws Error.
Placement place_ranks(const std::string& machine_file, std::optional<Rank> ranks);

struct Hosts {
  Placement placement;             // in which the names of this host have become one
  std::optional<HostIndex> local;  // needs neither ssh nor srun
  bool by_srun = false;
};

// For srun, if a Slurm allocation has all the hosts, or else for ssh.
Hosts locate_hosts(const Placement& placement);

// For ssh.
Hosts find_local_host(const Placement& placement);

}  // namespace gasket::launch
