// Hands a grid down a hierarchy: to switches, hosts, NUMA nodes and members.
#pragma once

#include <optional>

#include "runtime/topology/cost.h"
#include "runtime/topology/mappers/geometry.h"

namespace gasket::topology {

// The number of members on each host.
std::vector<std::uint32_t> host_sizes(const MappingProblem& problem);

// The best block that tiles the grid and fills a host, if hosts are alike and hold several members.
std::optional<Extents> host_block(const MappingProblem& problem);

// `paths` names the switches above each host, from the root down. Empty paths make a flat network.
HostMap divide_among_hosts(const Geometry& geometry, const std::vector<Network::Place>& paths);

// Divides each host's cells among its NUMA nodes. Inside a node, members sit in their own order.
Placement seat_members(const MappingProblem& problem, const HostMap& hosts);

}  // namespace gasket::topology
