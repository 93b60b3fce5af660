#pragma once

#include "runtime/plugin/mapper.h"

namespace gasket::topology {

// The `open` of a mapper that needs no state.
template <Placement (*kPropose)(const MappingProblem&)>
std::unique_ptr<Mapper> open_function_mapper(Services& /*services*/) {
  struct FunctionMapper final : Mapper {
    Placement propose(const MappingProblem& problem) override { return kPropose(problem); }
  };
  return std::make_unique<FunctionMapper>();
}

}  // namespace gasket::topology
