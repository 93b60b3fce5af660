#include "launcher/hosts.h"

#include <algorithm>
#include <map>

#include "launcher/machine_file.h"
#include "launcher/slurm.h"
#include "runtime/base/network_interfaces.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"

namespace gasket::launch {
namespace {

bool is_this_host(const std::string& name) {
  if (const auto address = IpAddress::parse(name)) {
    static const std::vector<InterfaceAddress> own = interface_addresses();
    return std::ranges::any_of(own, [&](auto& entry) { return entry.subnet.address == *address; });
  }
  const std::string wanted = lower_case(name);
  const std::string own = lower_case(host_name());
  return wanted == "localhost" || wanted == own || wanted == own.substr(0, own.find('.'));
}

// Gives each rank the host that stands in `names` for its own.
Placement renamed(const Placement& placement, const std::vector<std::string>& names) {
  Placement result;
  for (Rank rank = 0; rank < placement.size(); ++rank) result.add(names[placement.host_of(rank)]);
  return result;
}

}  // namespace

Placement place_ranks(const std::string& machine_file, std::optional<Rank> ranks) {
  if (!machine_file.empty()) return read_machine_file(machine_file, ranks);
  if (!slurm_nodes().empty()) return slurm_placement(ranks);
  if (!ranks) {
    throw Error(Status::bad_config, "give the number of ranks with -n, or a machine file with -m");
  }
  Placement placement;
  placement.add(host_name(), *ranks);
  return placement;
}

Hosts locate_hosts(const Placement& placement) {
  std::map<std::string, std::string> nodes;
  for (const std::string& node : slurm_nodes()) nodes[lower_case(node)] = node;
  std::vector<std::string> names;
  for (const std::string& host : placement.hosts()) {
    const auto node = nodes.find(lower_case(host));
    if (node == nodes.end()) return find_local_host(placement);
    names.push_back(node->second);
  }
  return {renamed(placement, names), std::nullopt, true};
}

Hosts find_local_host(const Placement& placement) {
  std::vector<std::string> names = placement.hosts();
  const auto local = std::ranges::find_if(names, is_this_host);
  if (local == names.end()) return {placement, std::nullopt};
  std::ranges::replace_if(names, is_this_host, std::string(*local));
  return {renamed(placement, names), HostIndex(local - names.begin())};
}

}  // namespace gasket::launch
