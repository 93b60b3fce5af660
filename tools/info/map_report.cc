#include "tools/info/map_report.h"

#include "launcher/machine_file.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/topology/grid.h"
#include "runtime/topology/mapping.h"
#include "runtime/topology/topology_file.h"

namespace gasket::info {
namespace {

std::string cost_report(const topology::Cost& cost, const topology::Cost& identity) {
  const auto row = [](std::string_view name, double chosen, double of_identity) {
    return text("# {}: {} (identity: {})\n", name, chosen, of_identity);
  };
  return row("cost in hops", cost.hops, identity.hops) +
         row("most hops between neighbours", cost.longest, identity.longest) +
         row("off-host edges", cost.off_host, identity.off_host) +
         row("most off-host edges of a host", cost.busiest_host, identity.busiest_host);
}

}  // namespace

std::string map_report(const MapRequest& request, Services& services) {
  const topology::Extents extents = topology::parse_extents(request.dimensions);
  if (extents.size() > topology::kMaxAxes) {
    throw Error(Status::bad_count, text("a grid has at most {} dimensions", topology::kMaxAxes));
  }
  const launch::Placement job = launch::read_machine_file(request.machine_file, request.ranks);
  std::vector<MappingProblem::Member> members(job.size());
  for (Rank rank = 0; rank < job.size(); ++rank) members[rank] = {job.host_of(rank), -1};

  const MappingProblem problem =
      topology::pose_problem(topology::make_grid(extents, request.periodic), members,
                             topology::find_network(job.hosts(), services));
  const topology::Mapping mapping = topology::choose_mapping(problem, services);

  std::vector<std::string> lines(job.size());
  for (std::size_t cell = 0; cell < lines.size(); ++cell) {
    const Rank rank = mapping.placement[cell];
    lines[rank] = text("{} {}", rank, job.hosts()[job.host_of(rank)]);
    for (const std::int64_t coordinate : topology::coordinates_of(problem.grid, Cell(cell))) {
      lines[rank] += text(" {}", coordinate);
    }
  }
  return text("{}\n# mapper: {}\n{}# network: {}\n", join(lines, "\n"), mapping.mapper,
              cost_report(mapping.cost, mapping.identity_cost),
              topology::describe(problem.network));
}

}  // namespace gasket::info
