#include "runtime/base/error.h"
#include "runtime/topology/mappers/annealing.h"
#include "runtime/topology/mappers/function_mapper.h"
#include "runtime/topology/mappers/hierarchy.h"
#include "runtime/topology/mappers/lattice.h"

namespace gasket::topology {
namespace {

Offer query_network(Services& services) {
  const std::string path = services.text_setting("GASPI_TOPOLOGY_FILE");
  if (path.empty()) return Offer::decline("GASPI_TOPOLOGY_FILE is not set");
  return {70, "the mesh, torus or switch tree of " + path};
}

Placement map_by_network(const MappingProblem& problem) {
  if (problem.network.shape == Network::Shape::flat) {
    throw Error(Status::bad_environment, "the network is flat");
  }
  HostMap best;
  Cost least;
  const HostMapSink consider = [&](HostMap hosts) {
    const Cost cost = cost_between_hosts(problem, hosts);
    if (best.empty() || cost < least) best = std::move(hosts), least = cost;
  };
  const auto construct = [&](const Geometry& geometry) {
    if (problem.network.is_lattice()) {
      lay_on_lattice(geometry, consider);
    } else {
      consider(divide_among_hosts(geometry, problem.network.places));
    }
  };
  // Whole blocks give the hosts the best shapes, and single cells give them to the larger regions.
  if (const auto block = host_block(problem)) construct(Geometry(problem, *block));
  construct(Geometry(problem));
  if (least.longest > 1) consider(anneal(problem, best));
  return seat_members(problem, best);
}

}  // namespace

GASKET_COMPONENT(Mapper, "network", query_network, open_function_mapper<map_by_network>);

}  // namespace gasket::topology
