// Inputs for the built-in reductions, and their results worked out serially.
#pragma once

#include "test/conformance/harness/job.h"
#include "test/conformance/harness/pattern.h"

namespace gasket::test {

// One reduction as one rank sees it. The values add up exactly, in whatever order.
struct Reduction {
  Reduction(gaspi_operation_t operation, gaspi_datatype_t type, std::size_t count,
            gaspi_group_t group);

  Buffer input;
  Buffer output;    // its model holds the result
  Buffer in_place;  // holds the input, and its model the result
};

// Doubles of very different magnitudes, whose sum depends on the order of the additions.
std::vector<double> unruly_doubles(std::size_t count, std::uint64_t seed);

}  // namespace gasket::test
