// Transposes a matrix whose rows are spread over the ranks, with the C++ interface.
// Each rank writes one block to every rank, and unpacks blocks in the order in which they arrive.
#include <GASPIX.hpp>
#include <cstdio>
#include <vector>

namespace {

constexpr std::size_t kRows = 64;  // on each rank
constexpr std::size_t kBlock = kRows * kRows;

double entry(std::size_t row, std::size_t column) { return double(row * 100000 + column); }

long count_wrong_entries(const gaspix::Runtime& job) {
  const std::size_t columns = job.size() * kRows;
  const std::size_t first_row = job.rank() * kRows;

  const gaspix::Segment segment(0, 2 * kRows * columns * sizeof(double));
  const auto outgoing = segment.as<double>().subspan(0, kRows * columns);
  const auto incoming = segment.as<double>().subspan(kRows * columns, kRows * columns);
  const gaspix::Queue queue;

  for (gaspix::Rank peer = 0; peer < job.size(); ++peer) {
    const auto block = outgoing.subspan(peer * kBlock, kBlock);
    for (std::size_t index = 0; index < kBlock; ++index) {
      block[index] = entry(first_row + index % kRows, peer * kRows + index / kRows);
    }
    queue.write(block, incoming.subspan(job.rank() * kBlock, kBlock).on(peer), {job.rank()});
  }

  std::vector<double> transposed(kRows * columns);
  for (gaspix::Rank arrived = 0; arrived < job.size(); ++arrived) {
    const std::size_t sender = segment.take(0, job.size()).id;
    const auto block = incoming.subspan(sender * kBlock, kBlock);
    for (std::size_t index = 0; index < kBlock; ++index) {
      transposed[index / kRows * columns + sender * kRows + index % kRows] = block[index];
    }
  }
  queue.wait();

  long wrong = 0;
  for (std::size_t index = 0; index < transposed.size(); ++index) {
    wrong += transposed[index] != entry(index % columns, first_row + index / columns);
  }
  return gaspix::Group::all().combine(wrong, GASPI_OP_SUM);
}

}  // namespace

int main() try {
  const gaspix::Runtime job;
  const long wrong = count_wrong_entries(job);
  if (job.rank() == 0) std::printf("transposed %zu rows, %ld wrong\n", job.size() * kRows, wrong);
  return wrong != 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "transpose: %s\n", error.what());
  return 1;
}
