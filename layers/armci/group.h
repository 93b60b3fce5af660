// Who is where: ARMCI's groups, and the domains of ranks that share memory.
#pragma once

#include "layers/armci/include/armci.h"

#include <span>
#include <vector>

namespace gasket::armci {

// `members` are ranks of `parent`. The caller frees the result with `free_group`.
ARMCI_Group create_group(const ARMCI_Group& parent, std::span<const int> members, int world_size);
void free_group(ARMCI_Group& group);

// Throws unless this rank belongs to it.
const ARMCI_Group& as_member(const ARMCI_Group* group);

// Global Arrays takes a domain to be consecutive ranks that can address each other's blocks.
class Topology {
 public:
  // Collective.
  Topology();
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  ~Topology();

  int rank() const { return world_.rank; }
  int size() const { return world_.size; }
  const ARMCI_Group& world() const { return world_; }

  // `scope` is one of SCOPE_*.
  const ARMCI_Group& group_of(int scope) const;

  bool shares_memory_with(int peer) const;

  int domain_count() const { return int(domain_starts_.size()) - 1; }
  int domain_of(int rank) const { return domains_[rank]; }
  int domain_start(int domain) const { return domain_starts_[domain]; }
  int domain_size(int domain) const { return domain_starts_[domain + 1] - domain_starts_[domain]; }

 private:
  ARMCI_Group world_{};
  ARMCI_Group node_{};
  ARMCI_Group masters_{};
  bool uses_shm_ = false;
  std::vector<int> domains_;        // by rank
  std::vector<int> domain_starts_;  // and the job's size
};

}  // namespace gasket::armci
