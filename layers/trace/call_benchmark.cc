// Times calls through the tracer and through their twins, in turns. usage: call_benchmark [EVENTS]
// With EVENTS it only makes that many calls over all ranks, to leave a large trace.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "PGASPI.h"

namespace {

constexpr int kTurns = 15;
constexpr int kBatches = 200;
constexpr int kBatchSize = 500;

void require(gaspi_return_t result, gaspi_return_t expected = GASPI_SUCCESS) {
  if (result == expected) return;
  std::fprintf(stderr, "benchmark: %s\n", gaspi_error_str(result));
  std::exit(1);
}

template <typename Function, typename Operation>
double nanoseconds_per_call(Function function, Operation operation) {
  const auto start = std::chrono::steady_clock::now();
  for (int batch = 0; batch < kBatches; ++batch) {
    for (int index = 0; index < kBatchSize; ++index) operation(function, index);
    require(pgaspi_wait(0, GASPI_BLOCK));
  }
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / (kBatches * kBatchSize);
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <typename Function, typename Operation>
void compare(const char* name, Function traced, Function twin, Operation operation) {
  std::vector<double> bare;
  std::vector<double> added;
  for (int turn = 0; turn < kTurns; ++turn) {
    bare.push_back(nanoseconds_per_call(twin, operation));
    added.push_back(nanoseconds_per_call(traced, operation) - bare.back());
  }
  std::printf("%-28s %6.1f ns, and %5.1f ns for tracing\n", name, median_of(bare),
              median_of(added));
}

void time_calls() {
  compare("gaspi_write", gaspi_write, pgaspi_write, [](auto write, int index) {
    require(write(0, 0, 0, 0, 4096, 8 + index % 4 * 64, 0, GASPI_BLOCK));
  });
  compare("gaspi_write_notify", gaspi_write_notify, pgaspi_write_notify, [](auto write, int index) {
    require(write(0, 0, 0, 0, 4096, 1024, index, 1 + index, 0, GASPI_BLOCK));
  });
  compare("gaspi_notify_waitsome, poll", gaspi_notify_waitsome, pgaspi_notify_waitsome,
          [](auto wait, int) {
            gaspi_notification_id_t first = 0;
            require(wait(0, kBatchSize, 1, &first, GASPI_TEST), GASPI_TIMEOUT);
          });
  compare("gaspi_barrier", gaspi_barrier, pgaspi_barrier,
          [](auto barrier, int) { require(barrier(GASPI_GROUP_ALL, GASPI_BLOCK)); });
}

// Five calls a round, among them all that the analysis has to match.
void run_ring(long events) {
  gaspi_rank_t self = 0;
  gaspi_rank_t ranks = 0;
  require(gaspi_proc_rank(&self));
  require(gaspi_proc_num(&ranks));
  for (long round = 0; round < events / 5 / ranks; ++round) {
    gaspi_notification_id_t id = round % 1000;
    require(gaspi_write_notify(0, 0, (self + 1) % ranks, 0, 4096, 64, id, 1, 0, GASPI_BLOCK));
    require(gaspi_notify_waitsome(0, id, 1, &id, GASPI_BLOCK));
    require(gaspi_notify_reset(0, id, nullptr));
    require(gaspi_wait(0, GASPI_BLOCK));
    require(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  }
}

}  // namespace

int main(int count, char** arguments) {
  require(gaspi_proc_init(GASPI_BLOCK));
  require(gaspi_segment_create(0, 1 << 16, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  if (count > 1) {
    run_ring(std::stol(arguments[1]));
  } else {
    time_calls();
  }
  require(gaspi_proc_term(GASPI_BLOCK));
}
