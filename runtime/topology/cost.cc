#include "runtime/topology/cost.h"

#include <numeric>

namespace gasket::topology {

Cost cost_between_hosts(const MappingProblem& problem, const HostMap& hosts) {
  Cost cost;
  std::vector<double> leaving(problem.host_count());
  for (std::size_t cell = 0; cell < problem.size(); ++cell) {
    for_each_edge(problem, cell, [&](Cell neighbour, double weight) {
      if (hosts[cell] == hosts[neighbour]) return;
      const std::uint32_t hops = hops_between(problem.network, hosts[cell], hosts[neighbour]);
      cost.hops += weight * hops;
      cost.longest = std::max(cost.longest, hops);
      leaving[hosts[cell]] += weight;
    });
  }
  cost.off_host = std::accumulate(leaving.begin(), leaving.end(), 0.0);
  cost.busiest_host = std::ranges::max(leaving);
  return cost;
}

Cost cost_of(const MappingProblem& problem, const Placement& placement) {
  HostMap hosts(problem.size());
  std::ranges::transform(placement, hosts.begin(),
                         [&](std::uint32_t member) { return problem.members[member].host; });
  Cost cost = cost_between_hosts(problem, hosts);
  for (std::size_t cell = 0; cell < problem.size(); ++cell) {
    const MappingProblem::Member& from = problem.members[placement[cell]];
    for_each_edge(problem, cell, [&](Cell neighbour, double weight) {
      const MappingProblem::Member& to = problem.members[placement[neighbour]];
      if (from.host == to.host && from.numa_node != to.numa_node) cost.off_numa_node += weight;
    });
  }
  return cost;
}

Placement identity_placement(std::size_t size) {
  Placement placement(size);
  std::iota(placement.begin(), placement.end(), 0);
  return placement;
}

}  // namespace gasket::topology
