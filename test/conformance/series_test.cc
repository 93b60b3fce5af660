// Long series from one thread, which the library serves on a shorter way than its first calls.
#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

constexpr int kCallsToSettleIn = 600;

void settle_in(gaspi_queue_id_t queue) {
  for (int call = 0; call < kCallsToSettleIn; ++call) wait_for_queue(queue);
}

RUN_ON_EACH_MEMORY(Series);

TEST_P(Series, OfWritesToChangingPeersAndFromChangingSegments) {
  constexpr std::size_t kEach = 12;
  for (const std::size_t size : {8UL, 300UL, 20 * kKiB}) {
    const Segment first(0, kEach * size, {GetParam()});
    const Segment second(1, kEach * size);
    Segment target(2, 2 * kEach * size, {GetParam()});
    for (const std::size_t way : {0, 1, 0, 1}) {
      settle_in(0);
      for (std::size_t index = 0; index < kEach; ++index) {
        const bool forwards = index / 3 % 2 == way;
        const Segment& source = index % 6 == 5 ? second : first;
        const std::size_t offset = (index + (forwards ? 0 : kEach)) * size;
        ok(gaspi_write(source, index * size, forwards ? next_rank() : previous_rank(), target,
                       offset, size, 0, GASPI_BLOCK));
        target.expect(offset, size,
                      source.pattern_of(forwards ? previous_rank() : next_rank()) + index * size);
      }
      EXPECT_EQ(entries_in(0), kEach);
      barrier();
      target.verify();
      barrier();
    }
  }
}

TEST_P(Series, OfReadsEndWithEachWaitOrNotification) {
  constexpr std::size_t kSize = 300;
  constexpr std::size_t kReads = 24;
  const Segment source(0, kReads * kSize, {GetParam()});
  Segment target(1, kReads * kSize, {GetParam()});
  settle_in(0);
  for (std::size_t index = 0; index < kReads; ++index) {
    const gaspi_rank_t rank = index % 8 == 7 ? previous_rank() : next_rank();
    const std::size_t offset = index * kSize;
    target.expect(offset, kSize, source.pattern_of(rank) + offset);
    if (index % 5 == 4) {
      ok(gaspi_read_notify(target, offset, rank, source, offset, kSize, 3, 0, GASPI_BLOCK));
      take(target, 3);
    } else {
      ok(gaspi_read(target, offset, rank, source, offset, kSize, 0, GASPI_BLOCK));
      wait_for_queue();
    }
    target.verify();
  }
}

TEST_P(Series, FillTheQueueAtItsStatedSize) {
  const Segment segment(0, 600, {GetParam()});
  const auto write = [&] {
    return gaspi_write(segment, 0, next_rank(), segment, 300, 300, 0, GASPI_BLOCK);
  };
  ok(write());
  settle_in(0);
  for (gaspi_number_t left = value_of(gaspi_queue_size_max); left > 0; --left) ok(write());
  returns(GASPI_QUEUE_FULL, write());
  wait_for_queue();
}

TEST_P(Series, OfAtomicsGiveEachItsOwnOldValue) {
  const Segment segment(0, 16, {GetParam()});
  std::array<gaspi_atomic_value_t, 2> expected{};
  for (int index = 0; index < kCallsToSettleIn; ++index) {
    const int side = index % 4 == 3 ? 1 : 0;
    gaspi_atomic_value_t old = 0;
    ok(gaspi_atomic_fetch_add(segment, 8UL * side, side == 0 ? next_rank() : previous_rank(), 5,
                              &old, GASPI_BLOCK));
    if (index == 3 * side) expected[side] = old;
    ASSERT_EQ(old, expected[side]) << index;
    expected[side] += 5;
  }
}

}  // namespace
}  // namespace gasket::test
