// Writes, reads, lists and notifications. Each rank sends to the next and hears from the previous.
#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

// Where transfers of many sizes lie in a segment: unaligned, with gaps that must stay untouched.
struct Layout {
  struct Piece {
    std::size_t offset;
    std::size_t size;
    std::size_t source_offset;
  };

  explicit Layout(const std::vector<std::size_t>& sizes) {
    for (const std::size_t size : sizes) {
      end += 1 + pieces.size() % 13;
      pieces.push_back({end, size, pieces.size() % 61});
      end += size;
    }
    end += 64;
  }

  std::vector<Piece> pieces;
  std::size_t end = 0;
};

Layout every_size() { return Layout(telling_sizes(scaled(3 * kMiB + 5, 70 * kKiB))); }

// As many items as a list may have, some of them empty.
Layout longest_list() {
  Random shared(4);
  std::vector<std::size_t> sizes(value_of(gaspi_rw_list_elem_max));
  for (std::size_t& size : sizes) size = shared.size_up_to(scaled(16 * kKiB, 300));
  return Layout(sizes);
}

Memory opposite(Memory memory) {
  return memory == Memory::bound ? Memory::allocated : Memory::bound;
}

RUN_ON_EACH_MEMORY(Transfer);

TEST_P(Transfer, WritesOfEverySize) {
  const Layout layout = every_size();
  const Segment source(0, layout.end, {GetParam()});
  Segment target(1, layout.end, {GetParam()});
  for (const auto& [offset, size, from] : layout.pieces) {
    ok(gaspi_write(source, from, next_rank(), target, offset, size, 0, GASPI_BLOCK));
    target.expect(offset, size, source.pattern_of(previous_rank()) + from);
  }
  notify(target, next_rank(), 0);
  take(target, 0);
  target.verify();
  source.verify();
}

TEST_P(Transfer, NotifiedWritesOfEverySize) {
  const Layout layout = every_size();
  const Segment source(0, layout.end, {opposite(GetParam())});
  Segment target(1, layout.end, {GetParam()});
  gaspi_notification_id_t id = 0;
  for (const auto& [offset, size, from] : layout.pieces) {
    target.expect(offset, size, source.pattern_of(previous_rank()) + from);
    ok(gaspi_write_notify(source, from, next_rank(), target, offset, size, id, size + 1, 0, 0));
    EXPECT_EQ(take(target, id++), size + 1);
    target.verify(offset, size);
  }
  target.verify();
  EXPECT_FALSE(any_notification_set(source) || any_notification_set(target));
}

TEST_P(Transfer, ReadsOfEverySize) {
  const Layout layout = every_size();
  const Segment source(0, layout.end, {GetParam()});
  Segment target(1, layout.end, {GetParam()});
  for (const auto& [offset, size, from] : layout.pieces) {
    target.expect(offset, size, source.pattern_of(next_rank()) + from);
    ok(gaspi_read(target, offset, next_rank(), source, from, size, 0, GASPI_BLOCK));
  }
  test_until_done([](gaspi_timeout_t timeout) { return gaspi_wait(0, timeout); });
  target.verify();
  source.verify();
}

TEST_P(Transfer, NotifiedReadsOfEverySize) {
  const Layout layout = every_size();
  const Segment source(0, layout.end, {GetParam()});
  Segment target(1, layout.end, {opposite(GetParam())});
  for (const auto& [offset, size, from] : layout.pieces) {
    target.expect(offset, size, source.pattern_of(next_rank()) + from);
    ok(gaspi_read_notify(target, offset, next_rank(), source, from, size, 3, 0, GASPI_BLOCK));
    EXPECT_EQ(take(target, 3), 1U);
    target.verify(offset, size);
  }
  barrier();
  target.verify();
  EXPECT_FALSE(any_notification_set(source) || any_notification_set(target));
}

TEST_P(Transfer, ListsSpanSegments) {
  const Layout layout = longest_list();
  for (const bool writing : {true, false}) {
    for (const bool notifying : {true, false}) {
      SCOPED_TRACE(testing::Message() << "writing " << writing << ", notifying " << notifying);
      const Segment source(0, layout.end, {GetParam()});
      Segment targets[] = {{1, layout.end, {GetParam()}}, {2, layout.end, {opposite(GetParam())}}};
      const Segment signals(3, 1);
      TransferList list;
      for (const auto& [offset, size, from] : layout.pieces) {
        Segment& target = targets[list.sizes.size() % 3 % 2];
        target.expect(offset, size,
                      source.pattern_of(writing ? previous_rank() : next_rank()) + from);
        writing ? list.add(source, from, target, offset, size)
                : list.add(target, offset, source, from, size);
      }
      if (notifying) {
        ok(writing ? list.write_notify(next_rank(), signals, 7, 1, 0)
                   : list.read_notify(next_rank(), signals, 7, 0));
        list = {};  // the arrays are the caller's again at once
        EXPECT_EQ(take(signals, 7), 1U);
      } else {
        ok(writing ? list.write(next_rank(), 0) : list.read(next_rank(), 0));
        writing ? barrier() : wait_for_queue();
      }
      for (const Segment& target : targets) target.verify();
      wait_for_queue();
    }
  }
}

TEST_P(Transfer, EveryRankReachesEveryRankAndItself) {
  constexpr std::size_t kSlot = 1237;
  const Segment source(0, kSlot * rank_count(), {GetParam()});
  Segment written(1, source.size(), {GetParam()});
  Segment read(2, source.size(), {GetParam()});
  const std::size_t mine = kSlot * my_rank();
  for (const gaspi_rank_t rank : all_ranks()) {
    const std::size_t theirs = kSlot * rank;
    post(0, [&] {
      return gaspi_write_notify(source, theirs, rank, written, mine, kSlot, my_rank(), 1, 0, 0);
    });
    post(1, [&] { return gaspi_read(read, theirs, rank, source, mine, kSlot, 1, GASPI_TEST); });
    written.expect(theirs, kSlot, source.pattern_of(rank) + mine);
    read.expect(theirs, kSlot, source.pattern_of(rank) + mine);
  }
  for (const gaspi_rank_t rank : all_ranks()) take(written, rank);
  written.verify();
  wait_for_queue(1);
  read.verify();
}

TEST_P(Transfer, EmptyTransfersAtASegmentsEndStillNotify) {
  const Segment segment(0, 64, {GetParam()});
  const std::size_t end = segment.size();
  TransferList empty;
  empty.add(segment, end, segment, end, 0);
  ok(gaspi_write_notify(segment, end, next_rank(), segment, end, 0, 0, 5, 0, GASPI_BLOCK));
  ok(gaspi_read_notify(segment, end, next_rank(), segment, end, 0, 1, 0, GASPI_BLOCK));
  ok(empty.write_notify(next_rank(), segment, 2, 6, 0));
  ok(empty.read_notify(next_rank(), segment, 3, 0));
  EXPECT_EQ((std::vector{take(segment, 0), take(segment, 1), take(segment, 2), take(segment, 3)}),
            (std::vector{5U, 1U, 6U, 1U}));
  segment.verify();
}

TEST_P(Transfer, ASourceIsFreeAfterWait) {
  const std::vector<std::size_t> sizes = telling_sizes(scaled(kMiB, 20 * kKiB));
  const Layout layout(sizes);
  Segment source(0, sizes.back(), {GetParam()});
  Segment target(1, layout.end, {GetParam()});
  for (const auto& piece : layout.pieces) {
    source.fill(0, piece.size, {mix({my_rank(), piece.offset})});
    ok(gaspi_write(source, 0, next_rank(), target, piece.offset, piece.size, 0, GASPI_BLOCK));
    wait_for_queue();
    source.fill(0, piece.size, {0});
    target.expect(piece.offset, piece.size, {mix({previous_rank(), piece.offset})});
  }
  barrier();
  target.verify();
}

// The notification goes to a segment that may be mapped, the data to one that may not be, or the
// other way round; and a small write must not overtake a large one.
TEST_P(Transfer, ANotificationTrailsEveryEarlierWriteOfItsQueue) {
  const std::size_t large = scaled(256 * kKiB, 20 * kKiB);
  const Segment source(0, 2 * large);
  Segment target(1, large, {GetParam()});
  const Segment signals(2, 16, {opposite(GetParam())});
  Random shared(5);
  for (std::size_t round = 0; round < scaled(30, 4); ++round) {
    for (const std::size_t size : {large, shared.size_up_to(large), shared.size_up_to(100)}) {
      const std::size_t from = shared.below(large);
      ok(gaspi_write(source, from, next_rank(), target, large - size, size, 2, GASPI_BLOCK));
      target.expect(large - size, size, source.pattern_of(previous_rank()) + from);
    }
    ok(round % 2 == 0 ? gaspi_notify(signals, next_rank(), 0, 1, 2, GASPI_BLOCK)
                      : gaspi_write_notify(source, 0, next_rank(), signals, 0, 8, 0, 1, 2, 0));
    take(signals, 0);
    target.verify();
    wait_for_queue(2);
    notify(signals, previous_rank(), 1);
    take(signals, 1);
  }
}

TEST_P(Transfer, AReadSeesEarlierWritesOfItsQueue) {
  const Layout layout(telling_sizes(scaled(256 * kKiB, 20 * kKiB)));
  const Segment source(0, layout.end);
  const Segment remote(1, layout.end, {GetParam()});
  Segment copy(2, layout.end);
  for (const auto& [offset, size, from] : layout.pieces) {
    ok(gaspi_write(source, from, next_rank(), remote, offset, size, 0, GASPI_BLOCK));
    ok(gaspi_read(copy, offset, next_rank(), remote, offset, size, 0, GASPI_BLOCK));
    copy.expect(offset, size, source.pattern_of(my_rank()) + from);
  }
  wait_for_queue();
  copy.verify();
}

// The target hears of the data on another queue, which nothing orders behind it.
TEST_P(Transfer, FlushAndDisconnectDeliver) {
  const std::size_t size = scaled(kMiB, 20 * kKiB);
  const Segment source(0, size + 8);
  Segment target(1, size, {GetParam()});
  const TimedCall deliveries[] = {
      [](gaspi_timeout_t timeout) { return gaspix_flush(3, next_rank(), timeout); },
      [](gaspi_timeout_t timeout) { return gaspix_flush(3, GASPIX_ALL_RANKS, timeout); },
      [](gaspi_timeout_t timeout) { return gaspi_disconnect(next_rank(), timeout); },
      [](gaspi_timeout_t timeout) { return gaspi_disconnect(next_rank(), timeout); },
  };
  test_until_done([](gaspi_timeout_t timeout) { return gaspi_connect(next_rank(), timeout); });
  ok(gaspi_connect(next_rank(), GASPI_BLOCK));
  gaspi_number_t round = 0;
  for (const TimedCall& deliver : deliveries) {
    target.expect(0, size, source.pattern_of(previous_rank()) + ++round);
    ok(gaspi_write_notify(source, round, next_rank(), target, 0, size, 0, round, 3, GASPI_BLOCK));
    test_until_done(deliver);
    EXPECT_EQ(entries_in(3), round);
    notify(source, next_rank(), 0);
    take(source, 0);
    gaspi_notification_t value = 0;
    ok(gaspi_notify_reset(target, 0, &value));
    EXPECT_EQ(value, round);
    target.verify();
    barrier();
  }
}

TEST_P(Transfer, NotificationsCarryEveryIdAndValue) {
  const Segment segment(0, 64, {GetParam()});
  const gaspi_notification_id_t last = value_of(gaspi_notification_num) - 1;
  for (const gaspi_notification_id_t id : {0U, 255U, 256U, 4095U, 4096U, last}) {
    for (const gaspi_notification_t value : {1U, 0x100U, 0x10000U, 0x80000000U, 0xffffffffU}) {
      ok(gaspi_write_notify(segment, 0, next_rank(), segment, 32, 8, id, value, 0, GASPI_BLOCK));
      ok(gaspi_notify(segment, previous_rank(), id ^ 1, value, 0, GASPI_BLOCK));
      EXPECT_EQ(take(segment, id), value);
      EXPECT_EQ(take(segment, id ^ 1), value);
      barrier();
    }
  }
  EXPECT_FALSE(any_notification_set(segment));
}

TEST(Notifications, AreOverwrittenAndStayUntilReset) {
  const Segment segment(0, 1);
  for (const gaspi_notification_t value : {7, 9, 4}) notify(segment, next_rank(), 5, value);
  notify(segment, next_rank(), 6);
  take(segment, 6);
  for (int look = 0; look < 2; ++look) EXPECT_TRUE(any_notification_set(segment));
  EXPECT_EQ(take(segment, 5), 4U);
  gaspi_notification_t value = 1;
  ok(gaspi_notify_reset(segment, 5, &value));
  EXPECT_EQ(value, 0U);

  barrier();
  notify(segment, my_rank(), 5);
  ok(gaspix_flush(0, my_rank(), GASPI_BLOCK));
  ok(gaspi_notify_reset(segment, 5, nullptr));
  EXPECT_FALSE(any_notification_set(segment));
}

TEST(Notifications, AreFoundOnlyInsideTheRange) {
  const Segment segment(0, 1);
  gaspi_notification_id_t found = 0;
  ok(gaspi_notify_waitsome(segment, 0, 0, &found, GASPI_BLOCK));
  for (const gaspi_number_t count : {1, 2, 15, 16, 17, 100, 5000}) {
    const gaspi_notification_id_t first = 3 + count % 7;
    const auto look = [&](gaspi_timeout_t timeout) {
      return gaspi_notify_waitsome(segment, first, count, &found, timeout);
    };
    notify(segment, next_rank(), first - 1);
    notify(segment, next_rank(), first + count);
    barrier();
    count == 1 ? times_out(look) : returns(GASPI_TIMEOUT, look(GASPI_TEST));
    for (const gaspi_notification_id_t id : {first, first + count / 2, first + count - 1}) {
      notify(segment, my_rank(), id);
      test_until_done(look);
      EXPECT_EQ(found, id);
      take(segment, id);
    }
    take(segment, first - 1);
    take(segment, first + count);
    barrier();
  }
}

TEST(Notifications, WakeARankThatHasWaitedLong) {
  const Segment segment(0, 1);
  if (my_rank() == 0) {
    sleep_milliseconds(100);
    for (const gaspi_rank_t rank : all_ranks()) notify(segment, rank, 0, 3);
  }
  EXPECT_EQ(take(segment, 0), 3U);
}

}  // namespace
}  // namespace gasket::test
