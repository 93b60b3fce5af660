#pragma once

#include "test/conformance/harness/job.h"

namespace gasket::test {

struct WalkPlan {
  static constexpr unsigned kSegments = 3;

  std::uint64_t seed;
  std::size_t rounds;
  std::size_t steps_per_round;
  gaspi_group_t group = GASPI_GROUP_ALL;
  gaspi_queue_id_t queue = 0;
  gaspi_segment_id_t first_segment = 0;  // of kSegments free ids in a row
};

// Every member of the group makes seeded random transfers, lists, notifications and atomics towards
// every member, and compares each byte with a model. Walks on different groups may run side by
// side.
void random_walk(const WalkPlan& plan);

}  // namespace gasket::test
