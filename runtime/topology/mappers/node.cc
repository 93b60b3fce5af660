#include "runtime/topology/mappers/function_mapper.h"
#include "runtime/topology/mappers/hierarchy.h"

namespace gasket::topology {
namespace {

Offer query_node(Services& /*services*/) {
  return {50, "a compact part of the grid for each host and NUMA node"};
}

Placement map_by_membership(const MappingProblem& problem) {
  const std::vector<Network::Place> no_switches(problem.host_count());
  return seat_members(problem, divide_among_hosts(Geometry(problem), no_switches));
}

}  // namespace

GASKET_COMPONENT(Mapper, "node", query_node, open_function_mapper<map_by_membership>);

}  // namespace gasket::topology
