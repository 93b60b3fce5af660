#include <atomic>
#include <cstring>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

using Word = gaspi_atomic_value_t;

Word fetch_add(gaspi_offset_t offset, gaspi_rank_t rank, Word addend, Place place = {}) {
  Word old = 0;
  ok(gaspi_atomic_fetch_add(0, offset, rank, addend, &old, GASPI_BLOCK), place);
  return old;
}

Word compare_swap(gaspi_offset_t offset, gaspi_rank_t rank, Word guess, Word value,
                  Place place = {}) {
  Word old = 0;
  ok(gaspi_atomic_compare_swap(0, offset, rank, guess, value, &old, GASPI_BLOCK), place);
  return old;
}

void expect_word(Segment& segment, gaspi_offset_t offset, Word word) {
  segment.expect(offset, std::as_bytes(std::span(&word, 1)));
}

void start_at(Segment& segment, gaspi_offset_t offset, Word word) {
  std::memcpy(segment.data() + offset, &word, sizeof word);
  expect_word(segment, offset, word);
  barrier();
}

RUN_ON_EACH_MEMORY(Atomics);

TEST_P(Atomics, UseAll64BitsOfTheirWordAndNoOthers) {
  constexpr Word kHigh = 0x8000'0000'ffff'ffff;
  Segment segment(0, 8 * kKiB, {GetParam()});
  for (const gaspi_offset_t offset : {0UL, 8UL, segment.size() - 8}) {
    const gaspi_rank_t rank = offset == 8 ? my_rank() : next_rank();
    start_at(segment, offset, kHigh);
    EXPECT_EQ(fetch_add(offset, rank, 1), kHigh);
    EXPECT_EQ(compare_swap(offset, rank, kHigh, 1), kHigh + 1);
    EXPECT_EQ(compare_swap(offset, rank, 1UL << 32, 2), kHigh + 1);
    EXPECT_EQ(compare_swap(offset, rank, kHigh + 1, value_of(gaspi_atomic_max)), kHigh + 1);
    EXPECT_EQ(fetch_add(offset, rank, 0x0102030405060709), UINT64_MAX);
    barrier();
    expect_word(segment, offset, 0x0102030405060708);
    segment.verify();
  }
}

// The owner's threads take part too: a NIC's atomics need not be atomic against the CPU's.
TEST_P(Atomics, HandOutEveryTicketOnce) {
  constexpr unsigned kThreads = 2;
  const std::size_t each = scaled(1200, 40) / rank_count() + 1;
  const std::size_t total = each * kThreads * rank_count();
  const gaspi_rank_t owner = rank_count() - 1;
  Segment segment(0, 8, {GetParam()});
  start_at(segment, 0, 0);
  std::atomic<std::size_t> drawn = 0;
  on_threads(kThreads, [&](unsigned thread) {
    Word ticket = 0;
    for (std::size_t done = 0; done < each; ++done) {
      if (thread == 0 || done % 4 != 0) {
        ticket = fetch_add(0, owner, 1);
      } else {
        for (Word seen = 0; (seen = compare_swap(0, owner, ticket, ticket + 1)) != ticket;) {
          ticket = seen;
        }
      }
      drawn += mix({ticket});
    }
  });
  std::size_t expected = 0;
  for (Word ticket = 0; ticket < total; ++ticket) expected += mix({ticket});
  EXPECT_EQ(sum_over(GASPI_GROUP_ALL, drawn), expected);
  EXPECT_EQ(fetch_add(0, owner, 0), total);
}

TEST_P(Atomics, MakeALockThatGuardsReadsAndWrites) {
  constexpr gaspi_offset_t kLock = 0;
  constexpr gaspi_offset_t kCounter = 8;
  constexpr gaspi_offset_t kCopy = 16;
  const std::size_t each = scaled(80, 8) / rank_count() + 1;
  Segment segment(0, 24, {GetParam()});
  start_at(segment, kLock, 0);
  start_at(segment, kCounter, 0);
  const Word me = my_rank() + 1;
  for (std::size_t done = 0; done < each; ++done) {
    sleep_until([&] { return compare_swap(kLock, 0, 0, me) == 0; });
    ok(gaspi_read(segment, kCopy, 0, segment, kCounter, 8, 0, GASPI_BLOCK));
    wait_for_queue();
    ++*reinterpret_cast<Word*>(segment.data() + kCopy);
    ok(gaspi_write(segment, kCopy, 0, segment, kCounter, 8, 0, GASPI_BLOCK));
    ok(gaspix_flush(0, 0, GASPI_BLOCK));
    EXPECT_EQ(compare_swap(kLock, 0, me, 0), me);
  }
  barrier();
  EXPECT_EQ(fetch_add(kCounter, 0, 0), each * rank_count());
}

// Wherever an answer takes time, GASPI_TEST times out; the repeated call must not add again.
TEST_P(Atomics, ThatTimeOutTakeEffectOnce) {
  constexpr unsigned kThreads = 2;
  const std::size_t each = scaled(40, 4);
  Segment segment(0, 8 * (kThreads + 1), {GetParam()});
  for (unsigned word = 0; word <= kThreads; ++word) start_at(segment, 8 * word, 0);
  on_threads(kThreads, [&](unsigned thread) {
    for (Word done = 0; done < each; ++done) {
      Word old = 0;
      test_until_done([&](gaspi_timeout_t timeout) {
        return gaspi_atomic_fetch_add(0, 0, next_rank(), 1, &old, timeout);
      });
      test_until_done([&](gaspi_timeout_t timeout) {
        return gaspi_atomic_compare_swap(0, 8 + 8 * thread, next_rank(), done, done + 1, &old,
                                         timeout);
      });
      EXPECT_EQ(old, done);
    }
  });
  EXPECT_EQ(fetch_add(0, next_rank(), 0), kThreads * each);
}

}  // namespace
}  // namespace gasket::test
