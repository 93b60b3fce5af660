#include "launcher/agent/host_aliases.h"

#include <numeric>

#include "runtime/base/system.h"
#include "runtime/machine/resources.h"

namespace gasket::launch {

std::string machine_identity() { return host_name() + ' ' + kernel_identity(); }

void HostAliases::add(HostIndex host, std::string_view identity) {
  const auto [first, is_new] = first_to_report_.try_emplace(std::string(identity), host);
  if (!is_new) pairs_.put(host).put(first->second);
}

std::vector<Rank> local_ranks_on(HostIndex host, const Placement& placement, ByteView aliases) {
  std::vector<HostIndex> machine_of(placement.hosts().size());
  std::iota(machine_of.begin(), machine_of.end(), 0);
  for (ByteReader reader(aliases); !reader.rest().empty();) {
    HostIndex& machine = machine_of.at(reader.get<HostIndex>());
    machine = reader.get<HostIndex>();
  }
  std::vector<Rank> local_ranks;
  Rank next = 0;
  for (Rank rank = 0; rank < placement.size(); ++rank) {
    if (placement.host_of(rank) == host) local_ranks.push_back(next);
    if (machine_of[placement.host_of(rank)] == machine_of[host]) ++next;
  }
  return local_ranks;
}

}  // namespace gasket::launch
