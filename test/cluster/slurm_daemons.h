#pragma once

#include <list>

#include "test/cluster/jobs.h"

namespace gasket::test {

// A real Slurm on a cluster's hosts node0 and node1, with two CPUs each.
class SlurmDaemons {
 public:
  // Those that must be installed.
  static Words programs() { return {"munged", "slurmctld", "slurmd", "srun"}; }

  // Returns when both nodes are idle. Throws Error.
  explicit SlurmDaemons(const Cluster& cluster);

  // For Slurm's commands. It also keeps gaspi_run from using ssh.
  const Environment& environment() const { return environment_; }

 private:
  Environment environment_;
  std::list<Process> daemons_;
};

}  // namespace gasket::test
