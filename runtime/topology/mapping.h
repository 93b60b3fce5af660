// Asks the mappers and picks the best proposal.
#pragma once

#include <string>

#include "runtime/topology/cost.h"

namespace gasket::topology {

struct Mapping {
  std::string mapper;
  Placement placement;
  Cost cost;
  Cost identity_cost;
};

// Throws Error unless `grid` has a cell for each of `members` and no more.
void check_size(const Grid& grid, std::size_t members);

MappingProblem pose_problem(Grid grid, std::vector<MappingProblem::Member> members,
                            Network network);

// Obeys GASPI_MAPPER, and throws Error where it cannot. Otherwise the result is never worse than
// identity.
Mapping choose_mapping(const MappingProblem& problem, Services& services);

}  // namespace gasket::topology
