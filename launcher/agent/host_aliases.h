// Two hosts of a job may be one machine, under names whose addresses need not even be the same.
// Only their agents can tell. Their ranks are numbered, and so bound, as one host's.
#pragma once

#include <map>

#include "launcher/placement.h"
#include "runtime/base/bytes.h"

namespace gasket::launch {

// What an agent reports when it is ready.
std::string machine_identity();

// gaspi_run's record of those reports.
class HostAliases {
 public:
  void add(HostIndex host, std::string_view identity);

  // For `local_ranks_on`.
  ByteView encoded() const { return pairs_.view(); }

 private:
  std::map<std::string, HostIndex> first_to_report_;
  ByteWriter pairs_;
};

// For each of a host's ranks, its number among the ranks of that machine.
std::vector<Rank> local_ranks_on(HostIndex host, const Placement& placement, ByteView aliases);

}  // namespace gasket::launch
