// For tests: a mapper that seats the first member everywhere, which would cost nothing.
#include "runtime/plugin/mapper.h"

namespace gasket {
namespace {

struct FaultyMapper final : Mapper {
  Placement propose(const MappingProblem& problem) override { return Placement(problem.size()); }
};

Offer query_faulty(Services& /*services*/) { return {99, "faulty"}; }

std::unique_ptr<Mapper> open_faulty(Services& /*services*/) {
  return std::make_unique<FaultyMapper>();
}

}  // namespace
}  // namespace gasket

GASKET_COMPONENT(gasket::Mapper, "faulty", gasket::query_faulty, gasket::open_faulty);
