// Times a halo exchange on a periodic grid, in turns with the ranks in their own order and as
// gaspix_cart_create places them.
// usage: halo_bench BYTES EXTENT...
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "GASPIX.h"

namespace {

constexpr gaspi_segment_id_t kSegment = 0;
constexpr gaspi_queue_id_t kQueue = 0;
constexpr int kRounds = 7;
constexpr int kStepsPerRound = 20;

void must(gaspi_return_t status) {
  if (status == GASPI_SUCCESS) return;
  std::fprintf(stderr, "halo_bench: a call has returned %d\n", status);
  std::exit(EXIT_FAILURE);
}

// Before and after, for each dimension in turn.
using Neighbours = std::vector<gaspi_rank_t>;

Neighbours as_placed(gaspix_cart_t cart, std::size_t dimensions) {
  Neighbours neighbours(2 * dimensions);
  for (gaspi_number_t dim = 0; dim < dimensions; ++dim) {
    must(gaspix_cart_shift(cart, dim, 1, &neighbours[2 * dim], &neighbours[2 * dim + 1]));
  }
  return neighbours;
}

Neighbours in_rank_order(int rank, int size, const std::vector<int>& dims) {
  Neighbours neighbours;
  int stride = size;
  for (const int extent : dims) {
    stride /= extent;
    const int here = rank / stride % extent;
    for (const int step : {extent - 1, 1}) {
      neighbours.push_back(rank + ((here + step) % extent - here) * stride);
    }
  }
  return neighbours;
}

// The segment holds the outgoing face, then two sets of incoming ones, which are used in turn.
class Halo {
 public:
  Halo(gaspi_rank_t rank, gaspi_size_t bytes, std::size_t faces) : bytes_(bytes) {
    must(gaspi_segment_create(kSegment, (1 + 2 * faces) * bytes, GASPI_GROUP_ALL, GASPI_BLOCK,
                              GASPI_MEM_INITIALIZED));
    must(gaspi_segment_ptr(kSegment, &memory_));
    std::memcpy(memory_, &rank, sizeof rank);
  }

  double milliseconds_per_step(const Neighbours& neighbours) const {
    must(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < kStepsPerRound; ++step)
      exchange(neighbours, step % 2 * neighbours.size());
    must(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    return time.count() / kStepsPerRound;
  }

 private:
  void exchange(const Neighbours& neighbours, gaspi_notification_id_t first) const {
    for (gaspi_notification_id_t face = 0; face < neighbours.size(); ++face) {
      const gaspi_notification_id_t opposite = first + (face ^ 1);
      must(gaspi_write_notify(kSegment, 0, neighbours[face], kSegment, (1 + opposite) * bytes_,
                              bytes_, opposite, 1, kQueue, GASPI_BLOCK));
    }
    for (std::size_t missing = neighbours.size(); missing > 0; --missing) {
      gaspi_notification_id_t id = 0;
      gaspi_notification_t value = 0;
      must(gaspi_notify_waitsome(kSegment, first, neighbours.size(), &id, GASPI_BLOCK));
      must(gaspi_notify_reset(kSegment, id, &value));
      const char* face = static_cast<const char*>(memory_) + (1 + id) * bytes_;
      if (std::memcmp(face, &neighbours[id - first], sizeof(gaspi_rank_t)) != 0) {
        std::fprintf(stderr, "halo_bench: a face has come from the wrong rank\n");
        std::exit(EXIT_FAILURE);
      }
    }
    must(gaspi_wait(kQueue, GASPI_BLOCK));
  }

  gaspi_size_t bytes_;
  gaspi_pointer_t memory_ = nullptr;
};

int off_host_edges(gaspi_rank_t rank, const Neighbours& neighbours) {
  const auto host_of = [](gaspi_rank_t member) {
    gaspi_number_t host = 0;
    must(gaspix_proc_host(member, &host, nullptr));
    return host;
  };
  int edges = 0;
  for (const gaspi_rank_t neighbour : neighbours) edges += host_of(neighbour) != host_of(rank);
  must(gaspi_allreduce(&edges, &edges, 1, GASPI_OP_SUM, GASPI_TYPE_INT, GASPI_GROUP_ALL,
                       GASPI_BLOCK));
  return edges;
}

}  // namespace

int main(int argc, char** argv) {
  const long bytes = argc > 2 ? std::stol(argv[1]) : 0;
  if (bytes < long(sizeof(gaspi_rank_t))) {
    std::fprintf(stderr, "usage: halo_bench BYTES EXTENT...    with at least 2 bytes in a face\n");
    return EXIT_FAILURE;
  }
  std::vector<int> dims(argc - 2);
  std::transform(argv + 2, argv + argc, dims.begin(), std::atoi);
  const std::vector<int> periodic(dims.size(), 1);

  gaspi_rank_t rank = 0;
  gaspi_rank_t size = 0;
  gaspix_cart_t cart = 0;
  must(gaspi_proc_init(GASPI_BLOCK));
  must(gaspi_proc_rank(&rank));
  must(gaspi_proc_num(&size));
  must(gaspix_cart_create(GASPI_GROUP_ALL, dims.size(), dims.data(), periodic.data(), nullptr,
                          &cart, GASPI_BLOCK));

  struct Layout {
    const char* name;
    Neighbours neighbours;
    std::vector<double> times{};
  };
  Layout layouts[] = {{"rank order", in_rank_order(rank, size, dims)},
                      {"mapped", as_placed(cart, dims.size())}};
  const Halo halo(rank, bytes, 2 * dims.size());
  for (int round = 0; round < kRounds; ++round) {
    for (Layout& layout : layouts)
      layout.times.push_back(halo.milliseconds_per_step(layout.neighbours));
  }
  for (Layout& layout : layouts) {
    std::sort(layout.times.begin(), layout.times.end());
    const int edges = off_host_edges(rank, layout.neighbours);
    if (rank != 0) continue;
    std::printf("%-10s  %4d off-host edges  %8.3f ms a step\n", layout.name, edges,
                layout.times[kRounds / 2]);
  }
  must(gaspix_cart_free(cart));
  must(gaspi_proc_term(GASPI_BLOCK));
}
