// kills [COUNT [FIRST_SEED]]
//
// Runs jobs in which a random rank is killed at a random moment, one job for each seed.
#include <cstdio>

#include "test/conformance/harness/pattern.h"
#include "test/failure/job.h"

namespace gasket::test {
namespace {

JobPlan plan_for(std::uint64_t seed) {
  Random random(mix({seed}));
  const int ranks = 2 + int(random.below(4));
  const int victim = int(random.below(ranks));
  const std::string who = std::to_string(victim);
  if (random.below(5) == 0) {
    // Loading a network's libraries takes up most of a second, joining without them milliseconds.
    const std::string when = std::to_string(random.below(random.below(2) == 0 ? 800'000 : 10'000));
    return {ranks, {"death_in_init", who, when, "busy"}, victim};
  }
  const std::string when = std::to_string(random.below(random.below(4) == 0 ? 2'000 : 100'000));
  return {ranks, {"death", who, "kill", when, "busy"}, victim};
}

}  // namespace
}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  const std::uint64_t count = number_argument(argc > 1 ? argv[1] : "200");
  const std::uint64_t first = number_argument(argc > 2 ? argv[2] : "1");
  std::uint64_t survived = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string fault = run_job(plan_for(seed)).fault;
    if (fault.empty()) {
      ++survived;
    } else {
      std::fprintf(stderr, "seed %lu: %s\n", seed, fault.c_str());
    }
  }
  std::printf("%lu of %lu kills were handled\n", survived, count);
  return survived == count ? 0 : 1;
}
