#include "runtime/topology/mapping.h"

#include "runtime/base/error.h"
#include "runtime/base/rank.h"
#include "runtime/base/text.h"
#include "runtime/plugin/loader.h"
#include "runtime/topology/grid.h"

namespace gasket::topology {
namespace {

bool seats_everybody_once(const Placement& placement, std::size_t members) {
  std::vector<bool> seated(members);
  for (const std::uint32_t member : placement) {
    if (member >= members || seated[member]) return false;
    seated[member] = true;
  }
  return placement.size() == members;
}

// Throws Error with the reason why the mapper has nothing to propose.
Placement proposal_of(const Candidate& mapper, const MappingProblem& problem, Services& services) {
  if (!mapper.offer.accepted()) throw Error(Status::bad_environment, mapper.offer.detail);
  Placement placement = mapper.open<Mapper>(services)->propose(problem);
  if (!seats_everybody_once(placement, problem.size())) {
    services.log(LogLevel::warning, text("the mapper {} is faulty", mapper.name));
    throw Error(Status::bad_environment, "it does not give every member one cell");
  }
  return placement;
}

Placement forced_proposal(const std::string& name, const MappingProblem& problem,
                          Services& services) {
  const PluginLoader loader(services);
  const std::vector<std::string> names = loader.names(Mapper::kFramework);
  if (!std::ranges::contains(names, name)) {
    throw Error(Status::bad_environment,
                text("GASPI_MAPPER={:?} is not one of {}", name, join(names, ", ")));
  }
  try {
    return proposal_of(loader.query(Mapper::kFramework, name), problem, services);
  } catch (const Error& error) {
    throw Error(Status::bad_environment,
                text("GASPI_MAPPER={} cannot be met: {}", name, error.what()));
  }
}

}  // namespace

void check_size(const Grid& grid, std::size_t members) {
  const Extents extents = extents_of(grid);
  if (members > kMaxRanks || volume(extents, kMaxRanks) != members) {
    throw Error(Status::bad_count, text("a {} grid does not have one cell for each of {} ranks",
                                        describe(extents), members));
  }
}

MappingProblem pose_problem(Grid grid, std::vector<MappingProblem::Member> members,
                            Network network) {
  check_size(grid, members.size());
  std::erase_if(grid.stencil, [](const Grid::Neighbour& entry) { return entry.weight == 0; });
  std::vector<Cell> neighbours = neighbour_table(grid);
  return {std::move(grid), std::move(members), std::move(network), std::move(neighbours)};
}

Mapping choose_mapping(const MappingProblem& problem, Services& services) {
  Mapping best{"identity", identity_placement(problem.size()), {}, {}};
  best.cost = best.identity_cost = cost_of(problem, best.placement);

  if (const std::string name = lower_case(services.text_setting("GASPI_MAPPER")); !name.empty()) {
    const Placement placement = forced_proposal(name, problem, services);
    return {name, placement, cost_of(problem, placement), best.identity_cost};
  }
  for (const Candidate& mapper : PluginLoader(services).query_all(Mapper::kFramework)) {
    try {
      Placement placement = proposal_of(mapper, problem, services);
      const Cost cost = cost_of(problem, placement);
      services.log(LogLevel::info, text("mapper {}: cost {}", mapper.name, cost.hops));
      if (cost < best.cost) best = {mapper.name, std::move(placement), cost, best.identity_cost};
    } catch (const Error& error) {
      services.log(LogLevel::info, text("mapper {} declines: {}", mapper.name, error.what()));
    }
  }
  return best;
}

}  // namespace gasket::topology
