#include "tools/bench/trial.h"

#include <GASPI_Ext.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace gasket::bench {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kSmallestCapacity = 128 * 1024;
constexpr double kFewestSamples = 2;
constexpr double kMostSamples = 2000;

// An endless stream of bytes, of which any part can be made quickly.
class Stream {
 public:
  Stream(std::uint64_t serial, gaspi_rank_t owner) : first_(((serial << 16) + owner + 1) * kSeed) {}

  // Calls `visit(position, bytes, count)` for pieces that cover `size` bytes from `offset` on.
  template <typename Visit>
  void walk(std::size_t offset, std::size_t size, Visit visit) const {
    for (std::size_t position = 0; position < size;) {
      std::uint64_t words[512];
      std::uint64_t word = first_ + (offset + position) / 8 * kStep;
      for (std::uint64_t& next : words) next = std::exchange(word, word + kStep);
      const std::size_t skip = (offset + position) % 8;
      const std::size_t count = std::min(size - position, sizeof words - skip);
      visit(position, reinterpret_cast<const std::byte*>(words) + skip, count);
      position += count;
    }
  }

 private:
  static constexpr std::uint64_t kSeed = 0xd6e8feb86659fd93;
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;
  std::uint64_t first_;
};

}  // namespace

void throw_failed_call(std::string_view call, gaspi_return_t result) {
  throw std::runtime_error(text("{}: {}", call.substr(0, call.find('(')), gaspi_error_str(result)));
}

void throw_wrong_data() { throw std::runtime_error("wrong data has arrived"); }

void meet() { GASKET_MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK)); }

double largest_of_all(double value) {
  GASKET_MUST(gaspi_allreduce(&value, &value, 1, GASPI_OP_MAX, GASPI_TYPE_DOUBLE, GASPI_GROUP_ALL,
                              GASPI_BLOCK));
  return value;
}

Member::Member(std::size_t largest_size)
    : capacity_(round_up(std::max(largest_size, kSmallestCapacity), kPage)) {
  GASKET_MUST(gaspi_proc_rank(&rank_));
  GASKET_MUST(gaspi_proc_num(&ranks_));
}

Buffers Member::buffers(Memory memory, bool at_odd_offsets) {
  // Half a page apart in their low bits, so that a copy's loads do not wait for its stores.
  const std::size_t second = capacity_ + kPage / 2;
  const std::size_t size = second + capacity_ + kPage / 2;
  if (bases_[memory] == nullptr) {
    if (memory == bound) {
      own_memory_ = Mapping::anonymous(size);
      GASKET_MUST(
          gaspi_segment_use(memory, own_memory_.data(), size, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
    } else {
      GASKET_MUST(gaspi_segment_create(memory, size, GASPI_GROUP_ALL, GASPI_BLOCK,
                                       GASPI_MEM_UNINITIALIZED));
    }
    GASKET_MUST(gaspi_segment_ptr(memory, &bases_[memory]));
  }
  auto* const base = static_cast<std::byte*>(bases_[memory]);
  const gaspi_offset_t source = at_odd_offsets ? 1 : 0;
  const gaspi_offset_t destination = second + (at_odd_offsets ? 3 : 0);
  return {memory, source, destination, base + source, base + destination};
}

void Trial::fill(std::byte* bytes, std::size_t size) const {
  Stream(serial_, rank)
      .walk(0, size, [&](std::size_t at, const std::byte* piece, std::size_t count) {
        std::memcpy(bytes + at, piece, count);
      });
}

void Trial::expect(const std::byte* bytes, std::size_t size, gaspi_rank_t owner,
                   std::size_t offset) const {
  Stream(serial_, owner)
      .walk(offset, size, [&](std::size_t at, const std::byte* piece, std::size_t count) {
        expect_data(std::memcmp(bytes + at, piece, count) == 0);
      });
}

// The microseconds of one repetition, the same on every rank. It also warms the path.
double Trial::calibrate(const std::function<void(long)>& batch) const {
  meet();
  batch(1);
  for (long count = 1;; count *= 4) {
    meet();
    const auto start = Clock::now();
    batch(count);
    const double elapsed = largest_of_all(microseconds_since(start));
    if (elapsed >= budget_ / 16) return elapsed / double(count);
  }
}

void Trial::take_samples(double expected_cost, const std::function<double()>& sample) {
  samples_.resize(std::size_t(std::clamp(budget_ / expected_cost, kFewestSamples, kMostSamples)));
  meet();
  for (double& value : samples_) value = sample();
  meet();
}

void Trial::time_batches(double operations, double shortest,
                         const std::function<void(long)>& batch) {
  const double each = calibrate(batch);
  const double count = std::ceil(shortest / each);
  take_samples(each * count, [&] {
    const auto start = Clock::now();
    batch(long(count));
    return microseconds_since(start) / count / operations;
  });
}

void Trial::collect(const std::function<double()>& sample) {
  const double each = calibrate([&](long count) {
    for (long i = 0; i < count; ++i) sample();
  });
  take_samples(each, sample);
}

}  // namespace gasket::bench
