#include "runtime/topology/cost.h"
#include "runtime/topology/mappers/function_mapper.h"

namespace gasket::topology {
namespace {

Offer query_identity(Services& /*services*/) {
  return {100, "members in the order of their ranks"};
}

Placement keep_order(const MappingProblem& problem) { return identity_placement(problem.size()); }

}  // namespace

GASKET_COMPONENT(Mapper, "identity", query_identity, open_function_mapper<keep_order>);

}  // namespace gasket::topology
