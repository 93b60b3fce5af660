// The patterns among all ranks.
#include <algorithm>
#include <fstream>

#include "tools/bench/trial.h"
#include "tools/bench/workloads.h"

namespace gasket::bench {
namespace {

// `reduce(input, output, count)` sums over all ranks. The last element counts the rounds.
template <typename Reduce>
void time_sum(Trial& trial, Reduce reduce) {
  const Buffers buffers = trial.buffers();
  const std::size_t count = trial.parameter / sizeof(double);
  auto* const input = reinterpret_cast<double*>(buffers.source);
  auto* const output = reinterpret_cast<double*>(buffers.destination);
  for (std::size_t i = 0; i < count; ++i) input[i] = double(i + trial.rank);
  std::fill_n(output, count, -1);

  const double ranks = trial.ranks;
  const auto sum_of = [&](double first) { return ranks * (first + (ranks - 1) / 2); };
  double round = 0;
  trial.time(1, [&] {
    input[count - 1] = ++round + trial.rank;
    reduce(input, output, count);
    expect_data(output[count - 1] == sum_of(round));
  });
  for (std::size_t i = 0; i + 1 < count; ++i) expect_data(output[i] == sum_of(double(i)));
}

gaspi_return_t add_doubles(void* one, void* other, void* result, void*, gaspi_number_t count,
                           gaspi_size_t, gaspi_timeout_t) {
  const auto* const first = static_cast<double*>(one);
  std::transform(first, first + count, static_cast<double*>(other), static_cast<double*>(result),
                 std::plus());
  return GASPI_SUCCESS;
}

// The trial's size, shared among the ranks. Unequal blocks are a half and three halves in turn.
struct Blocks {
  Blocks(const Trial& trial, bool unequal, std::size_t shift = 0) {
    const std::size_t mean = std::max<std::size_t>(trial.parameter / trial.ranks, 1);
    for (std::size_t rank = 0; rank < trial.ranks; ++rank) {
      offsets.push_back(total);
      sizes.push_back(size_of(mean, trial.ranks, unequal, rank + shift));
      total += sizes.back();
    }
  }

  // The sizes for any `ranks` indices in a row add up to `ranks` times the mean.
  static std::size_t size_of(std::size_t mean, std::size_t ranks, bool unequal, std::size_t index) {
    index %= ranks;
    if (!unequal || (index ^ 1) == ranks) return mean;
    return index % 2 == 0 ? mean - mean / 2 : mean + mean / 2;
  }

  std::vector<gaspi_size_t> sizes;
  std::vector<gaspi_offset_t> offsets;
  std::size_t total = 0;
};

template <typename Gather>
void time_gathering(Trial& trial, bool unequal, Gather gather) {
  const Buffers buffers = trial.buffers();
  const Blocks blocks(trial, unequal);
  trial.fill(buffers.source, blocks.sizes[trial.rank]);
  trial.time(1, [&] { gather(buffers, blocks); });
  for (gaspi_rank_t owner = 0; owner < trial.ranks; ++owner) {
    trial.expect(buffers.destination + blocks.offsets[owner], blocks.sizes[owner], owner);
  }
}

// A block's size depends on the sum of the two ranks, so one layout serves both directions.
template <typename Exchange>
void time_exchanging(Trial& trial, bool unequal, Exchange exchange) {
  const Buffers buffers = trial.buffers();
  const Blocks blocks(trial, unequal, trial.rank);
  trial.fill(buffers.source, blocks.total);
  trial.time(1, [&] { exchange(buffers, blocks); });
  for (gaspi_rank_t owner = 0; owner < trial.ranks; ++owner) {
    trial.expect(buffers.destination + blocks.offsets[owner], blocks.sizes[owner], owner,
                 Blocks(trial, unequal, owner).offsets[trial.rank]);
  }
}

}  // namespace

// Pages that ranks share count in equal parts; code and other mapped files do not count.
void measure_memory(Trial& trial) {
  std::ifstream summary("/proc/self/smaps_rollup");
  double total = 0;
  for (std::string word; summary >> word;) {
    double kibibytes = 0;
    if ((word == "Pss_Anon:" || word == "Pss_Shmem:") && summary >> kibibytes) total += kibibytes;
  }
  if (total == 0) throw std::runtime_error("/proc/self/smaps_rollup does not give Pss_Anon");
  trial.record(largest_of_all(total));
}

void time_barrier(Trial& trial) { trial.time(1, meet); }

void time_allreduce(Trial& trial) {
  time_sum(trial, [](double* input, double* output, std::size_t count) {
    GASKET_MUST(gaspi_allreduce(input, output, count, GASPI_OP_SUM, GASPI_TYPE_DOUBLE,
                                GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_allreduce_user(Trial& trial) {
  time_sum(trial, [](double* input, double* output, std::size_t count) {
    GASKET_MUST(gaspi_allreduce_user(input, output, count, sizeof(double), add_doubles, nullptr,
                                     GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_allreduce_long(Trial& trial) {
  time_sum(trial, [](double* input, double* output, std::size_t count) {
    GASKET_MUST(gaspix_allreduce(input, output, count, GASPI_OP_SUM, GASPI_TYPE_DOUBLE,
                                 GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

// With one root, rank 0 would time only how far it can run ahead.
void time_broadcast(Trial& trial) {
  const Buffers buffers = trial.buffers();
  const gaspi_rank_t last = trial.ranks - 1;
  if (trial.leads() || trial.follows()) trial.fill(buffers.source, trial.parameter);
  trial.time(2, [&] {
    for (const gaspi_rank_t root : {gaspi_rank_t(0), last}) {
      GASKET_MUST(gaspix_broadcast(root == trial.rank ? buffers.source : buffers.destination,
                                   trial.parameter, root, GASPI_GROUP_ALL, GASPI_BLOCK));
    }
  });
  trial.expect(buffers.destination, trial.parameter, trial.follows() ? 0 : last);
}

void time_allgather(Trial& trial) {
  time_gathering(trial, false, [](const Buffers& buffers, const Blocks& blocks) {
    GASKET_MUST(gaspix_allgather(buffers.source, buffers.destination, blocks.sizes[0],
                                 GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_allgatherv(Trial& trial) {
  time_gathering(trial, true, [](const Buffers& buffers, const Blocks& blocks) {
    GASKET_MUST(gaspix_allgatherv(buffers.source, buffers.destination, blocks.sizes.data(),
                                  blocks.offsets.data(), GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_alltoall(Trial& trial) {
  time_exchanging(trial, false, [](const Buffers& buffers, const Blocks& blocks) {
    GASKET_MUST(gaspix_alltoall(buffers.source, buffers.destination, blocks.sizes[0],
                                GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_alltoallv(Trial& trial) {
  time_exchanging(trial, true, [](const Buffers& buffers, const Blocks& blocks) {
    GASKET_MUST(gaspix_alltoallv(buffers.source, blocks.sizes.data(), blocks.offsets.data(),
                                 buffers.destination, blocks.sizes.data(), blocks.offsets.data(),
                                 GASPI_GROUP_ALL, GASPI_BLOCK));
  });
}

void time_group_commit(Trial& trial) {
  trial.collect([&] {
    gaspi_group_t group = 0;
    GASKET_MUST(gaspi_group_create(&group));
    for (gaspi_rank_t rank = 0; rank < trial.ranks; ++rank) {
      GASKET_MUST(gaspi_group_add(group, rank));
    }
    meet();
    const auto start = Clock::now();
    GASKET_MUST(gaspi_group_commit(group, GASPI_BLOCK));
    const double elapsed = microseconds_since(start);
    GASKET_MUST(gaspi_barrier(group, GASPI_BLOCK));
    GASKET_MUST(gaspi_group_delete(group));
    return elapsed;
  });
}

void time_segment_create(Trial& trial) {
  trial.collect([&] {
    meet();
    const auto start = Clock::now();
    GASKET_MUST(gaspi_segment_create(Member::unused_id, trial.parameter, GASPI_GROUP_ALL,
                                     GASPI_BLOCK, GASPI_MEM_INITIALIZED));
    const double elapsed = microseconds_since(start);
    GASKET_MUST(gaspi_segment_delete(Member::unused_id));
    return elapsed;
  });
}

}  // namespace gasket::bench
