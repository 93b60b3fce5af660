// gaspi_run -n N soak [SECONDS [SEED]]
//
// Random, checked traffic from several threads, on groups, segments and queues that are made and
// deleted all the time. What a rank holds of the system must not grow.
#include <GASPI_Ext.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "runtime/base/mapping.h"
#include "runtime/base/text.h"
#include "test/conformance/harness/pattern.h"
#include "test/conformance/harness/random_walk.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

constexpr unsigned kSoakThreads = 3;
constexpr std::size_t kWarmUpRounds = 4;

struct Holdings {
  static Holdings now() {
    ::malloc_trim(0);
    const std::filesystem::directory_iterator descriptors("/proc/self/fd");
    const struct mallinfo2 heap = ::mallinfo2();
    return {std::size_t(std::distance(descriptors, {})),
            std::size_t(std::ranges::count(read_file("/proc/self/maps"), '\n')),
            heap.uordblks + heap.hblkhd,
            std::stoul(split(read_file("/proc/self/statm"), ' ').at(1)) * page_size()};
  }

  // The allowances are for pools that grow to their peak, and pages that are touched late.
  bool within(const Holdings& start) const {
    return descriptors <= start.descriptors + 4 && mappings <= start.mappings + 16 &&
           heap <= start.heap + 4 * kMiB && resident <= start.resident + 32 * kMiB;
  }

  std::string describe() const {
    return text("{} descriptors, {} mappings, {} KiB of heap, {} KiB resident", descriptors,
                mappings, heap / kKiB, resident / kKiB);
  }

  std::size_t descriptors;
  std::size_t mappings;
  std::size_t heap;
  std::size_t resident;
};

// Connections are made at first use, so the warm-up has everybody talk to everybody.
void soak_round(std::uint64_t seed, bool warming_up) {
  Random shared(seed);
  std::optional<Group> groups[kSoakThreads];
  for (auto& group : groups) {
    Ranks members = all_ranks();
    if (!warming_up) std::erase_if(members, [&](int) { return shared.below(4) == 0; });
    if (includes(members, my_rank())) group.emplace(members);
  }
  const std::array<Queue, kSoakThreads> queues;
  on_threads(kSoakThreads, [&](unsigned thread) {
    if (!groups[thread]) return;
    Random plan(mix({seed, thread}));
    random_walk({.seed = plan.next(),
                 .rounds = 1 + plan.below(3),
                 .steps_per_round = scaled(20 + plan.below(100)),
                 .group = *groups[thread],
                 .queue = queues[warming_up ? thread : plan.below(kSoakThreads)],
                 .first_segment = gaspi_segment_id_t(thread * WalkPlan::kSegments)});
    groups[thread].reset();
  });
}

// Peers let go of a deleted segment when they hear of it, which a ping's answer is behind.
Holdings settled_holdings() {
  barrier();
  for (const gaspi_rank_t rank : all_ranks()) ok(gaspi_proc_ping(rank, GASPI_BLOCK));
  const Holdings holdings = Holdings::now();
  barrier();
  return holdings;
}

void soak(std::chrono::seconds duration, std::uint64_t seed) {
  std::size_t round = 0;
  for (; round < kWarmUpRounds; ++round) soak_round(mix({seed, round}), true);
  const Holdings start = settled_holdings();
  const auto end = std::chrono::steady_clock::now() + duration;
  while (sum_over(GASPI_GROUP_ALL, std::chrono::steady_clock::now() < end ? 1 : 0) > 0) {
    soak_round(mix({seed, round++}), false);
  }
  const Holdings last = settled_holdings();
  const std::string report =
      text("{} rounds, from {} to {}", round, start.describe(), last.describe());
  if (!last.within(start)) fail("something leaks: " + report);
  if (my_rank() == 0) std::puts(report.c_str());
}

}  // namespace
}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  const std::chrono::seconds duration(number_argument(argc > 1 ? argv[1] : "600"));
  const std::uint64_t seed = number_argument(argc > 2 ? argv[2] : "1");
  ok(gaspi_proc_init(GASPI_BLOCK));
  soak(duration, seed);
  ok(gaspi_proc_term(GASPI_BLOCK));
}
