#include "launcher/hosts.h"

#include <pwd.h>
#include <unistd.h>

#include <map>

#include "launcher/allocation.h"
#include "launcher/host_names.h"
#include "launcher/machine_file.h"
#include "launcher/slurm.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

bool is_this_user(const std::string& user) {
  if (user.empty()) return true;
  const passwd* entry = ::getpwuid(::geteuid());
  return entry != nullptr && user == entry->pw_name;
}

// Moves the ranks of each host in `names` to the host named there, as this user.
Placement renamed(const Placement& placement, const std::map<HostIndex, std::string>& names) {
  Placement result;
  for (Rank rank = 0; rank < placement.size(); ++rank) {
    const HostIndex host = placement.host_of(rank);
    if (const auto name = names.find(host); name != names.end()) {
      result.add(name->second);
    } else {
      result.add(placement.hosts()[host], 1, placement.user_on(host));
    }
  }
  return result;
}

}  // namespace

Placement place_ranks(const std::string& machine_file, std::optional<Rank> ranks) {
  if (!machine_file.empty()) return read_machine_file(machine_file, ranks);
  if (auto placement = place_in_allocation(ranks)) return std::move(*placement);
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
  std::map<HostIndex, std::string> names;
  for (std::size_t host = 0; host < placement.hosts().size(); ++host) {
    const std::string name = lower_case(placement.hosts()[host]);
    auto node = nodes.find(name);
    if (node == nodes.end()) node = nodes.find(name.substr(0, name.find('.')));
    if (node == nodes.end() || !is_this_user(placement.user_on(host)) ||
        (node->first != name && !resolve_alike(node->first, name))) {
      return find_local_host(placement);
    }
    names[host] = node->second;
  }
  return {renamed(placement, names), std::nullopt, true};
}

Hosts find_local_host(const Placement& placement) {
  const std::vector<bool> is_here = are_this_host(placement.hosts());
  std::optional<HostIndex> local;
  std::map<HostIndex, std::string> names;
  for (std::size_t host = 0; host < is_here.size(); ++host) {
    if (!is_here[host] || !is_this_user(placement.user_on(host))) continue;
    if (!local) local = host;
    names[host] = placement.hosts()[*local];
  }
  return {renamed(placement, names), local};
}

}  // namespace gasket::launch
