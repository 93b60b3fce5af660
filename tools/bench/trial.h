// What a pattern works with on a rank: memory, data that can be checked, and the stopwatch.
#pragma once

#include <GASPIX.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/base/deadline.h"
#include "runtime/base/mapping.h"

// Throws unless a GASPI call succeeds.
#define GASKET_MUST(call)                                                             \
  do {                                                                                \
    if (const gaspi_return_t result = (call); result != GASPI_SUCCESS) [[unlikely]] { \
      gasket::bench::throw_failed_call(#call, result);                                \
    }                                                                                 \
  } while (false)

namespace gasket::bench {

[[noreturn]] void throw_failed_call(std::string_view call, gaspi_return_t result);
[[noreturn]] void throw_wrong_data();

inline void expect_data(bool is_right) {
  if (!is_right) [[unlikely]]
    throw_wrong_data();
}

using Microseconds = std::chrono::duration<double, std::micro>;

inline double microseconds_since(Clock::time_point start) {
  return Microseconds(Clock::now() - start).count();
}

void meet();

// The largest of the ranks' values.
double largest_of_all(double value);

// A source and a destination that lie at the same offsets of a segment on every rank.
struct Buffers {
  gaspi_segment_id_t segment;
  gaspi_offset_t source_offset;
  gaspi_offset_t destination_offset;
  std::byte* source;
  std::byte* destination;
};

// This rank's part in the job. Its segments are made when a pattern first needs them.
class Member {
 public:
  enum Memory : gaspi_segment_id_t { allocated, bound, unused_id };

  explicit Member(std::size_t largest_size);

  gaspi_rank_t rank() const { return rank_; }
  gaspi_rank_t ranks() const { return ranks_; }

  // The bytes that each buffer has.
  std::size_t capacity() const { return capacity_; }
  Buffers buffers(Memory memory, bool at_odd_offsets);

 private:
  gaspi_rank_t rank_ = 0;
  gaspi_rank_t ranks_ = 0;
  std::size_t capacity_;
  Mapping own_memory_;
  void* bases_[2] = {};
};

// One case, once.
class Trial {
 public:
  Trial(Member& member, std::size_t parameter, std::uint64_t serial, Microseconds budget)
      : parameter(parameter),
        rank(member.rank()),
        ranks(member.ranks()),
        member_(member),
        serial_(serial),
        budget_(budget.count()) {}

  const std::size_t parameter;
  const gaspi_rank_t rank;
  const gaspi_rank_t ranks;

  // The first and the last rank are each other's peers, and the first leads.
  bool leads() const { return rank == 0; }
  bool follows() const { return rank == ranks - 1; }
  gaspi_rank_t peer() const { return leads() ? ranks - 1 : 0; }

  // An odd size gets odd offsets.
  Buffers buffers(Member::Memory memory = Member::allocated) {
    return member_.buffers(memory, parameter % 2 == 1);
  }
  std::size_t capacity() const { return member_.capacity(); }

  // Data that no other trial or rank has. `expect` checks a part of it that began at `offset`.
  void fill(std::byte* bytes, std::size_t size) const;
  void expect(const std::byte* bytes, std::size_t size, gaspi_rank_t owner,
              std::size_t offset = 0) const;

  // Times `repetition`, which holds that many `operations`, equally often on every rank.
  template <typename Repetition>
  void time(double operations, Repetition repetition) {
    time_batches(operations, kShortestSample, [&](long count) {
      for (long i = 0; i < count; ++i) repetition();
    });
  }

  // For batches with a cost of their own, which only a long one makes small.
  void time_long_batches(double operations, const std::function<void(long)>& batch) {
    time_batches(operations, budget_ / 8, batch);
  }

  // For a pattern that takes its own figure.
  void collect(const std::function<double()>& sample);
  void record(double value) { samples_.push_back(value); }

  const std::vector<double>& samples() const { return samples_; }

 private:
  // In microseconds. Reading the clock adds about a hundredth.
  static constexpr double kShortestSample = 2;

  void time_batches(double operations, double shortest, const std::function<void(long)>& batch);
  double calibrate(const std::function<void(long)>& batch) const;
  void take_samples(double expected_cost, const std::function<double()>& sample);

  Member& member_;
  const std::uint64_t serial_;
  const double budget_;
  std::vector<double> samples_;
};

}  // namespace gasket::bench
