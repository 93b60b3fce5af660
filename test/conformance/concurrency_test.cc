// Random traffic, many threads, and ranks that stay out of the library.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <deque>

#include "test/conformance/harness/random_walk.h"
#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

std::uint64_t load_word(const Segment& segment, std::size_t offset) {
  return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(segment.data() + offset)).load();
}

TEST(RandomOperations, MatchTheModel) {
  random_walk({.seed = 1, .rounds = 4, .steps_per_round = scaled(2400 / (rank_count() + 2), 20)});
}

TEST(RandomOperations, MatchTheModelFromSeveralThreads) {
  constexpr unsigned kThreads = 3;
  std::deque<Group> groups;
  while (groups.size() < kThreads) groups.emplace_back(all_ranks());
  on_threads(kThreads, [&](unsigned thread) {
    // Two of the threads share a queue.
    random_walk({.seed = 10 + thread,
                 .rounds = 2,
                 .steps_per_round = scaled(1200 / (rank_count() + 2), 10),
                 .group = groups[thread],
                 .queue = gaspi_queue_id_t(thread / 2),
                 .first_segment = gaspi_segment_id_t(thread * WalkPlan::kSegments)});
  });
}

RUN_ON_EACH_MEMORY(Concurrency);

TEST_P(Concurrency, ThreadsShareAQueueAndANotificationRange) {
  constexpr unsigned kSenders = 3;
  constexpr unsigned kReceivers = 3;
  constexpr std::size_t kSlot = 200;
  const gaspi_number_t slots = scaled(4000, 1100);
  const Segment source(0, slots * kSlot);
  Segment target(1, source.size(), {GetParam()});
  target.expect(0, target.size(), source.pattern_of(previous_rank()));
  std::vector<std::atomic<int>> arrivals(slots);
  std::atomic<gaspi_number_t> missing = slots;
  const gaspi_rank_t rank = next_rank();
  on_threads(kSenders + kReceivers, [&](unsigned thread) {
    for (gaspi_number_t slot = thread; thread < kSenders && slot < slots; slot += kSenders) {
      const gaspi_offset_t at = slot * kSlot;
      post(0, [&] { return gaspi_write_notify(0, at, rank, 1, at, kSlot, slot, slot + 1, 0, 0); });
    }
    while (thread >= kSenders && missing > 0) {
      gaspi_notification_id_t slot = 0;
      const gaspi_return_t result = gaspi_notify_waitsome(target, 0, slots, &slot, 2);
      if (result == GASPI_TIMEOUT) continue;
      ok(result);
      gaspi_notification_t value = 0;
      ok(gaspi_notify_reset(target, slot, &value));
      if (value == 0) continue;
      EXPECT_EQ(value, slot + 1);
      EXPECT_EQ(++arrivals[slot], 1);
      target.verify(slot * kSlot, kSlot);
      --missing;
    }
  });
  barrier();
  EXPECT_FALSE(any_notification_set(target));
}

// Every value has four equal bytes, and all ranks race to overwrite rank 0's while it resets.
TEST_P(Concurrency, ANotificationIsNeverSeenHalfWritten) {
  constexpr gaspi_notification_t kEveryByte = 0x01010101;
  const Segment segment(0, 16, {GetParam()});
  races_on_purpose(segment.data() + 8, 8);
  std::atomic<bool> finished = false;
  on_threads(my_rank() == 0 ? 2 : 1, [&](unsigned thread) {
    if (thread == 0) {
      for (std::size_t sent = 0; sent < scaled(20000 / rank_count(), 100); ++sent) {
        const gaspi_notification_t value = (1 + sent % 255) * kEveryByte;
        post(0, [&] { return gaspi_write_notify(0, 0, 0, 0, 8, sent % 2 * 8, 0, value, 0, 0); });
      }
      barrier();
      finished = true;
      return;
    }
    bool seen = false;
    while (!(finished && seen)) {
      gaspi_notification_id_t id = 0;
      if (gaspi_notify_waitsome(segment, 0, 1, &id, 1) == GASPI_TIMEOUT) continue;
      const gaspi_notification_t value = take(segment, 0);
      EXPECT_EQ(value, (value & 0xff) * kEveryByte);
      seen = true;
    }
  });
}

TEST_P(Concurrency, ATargetNeedNotCallTheLibrary) {
  NEEDS_RANKS(2);
  const std::size_t size = scaled(2 * kMiB, 64 * kKiB) / 8 * 8;
  const gaspi_rank_t driver = rank_count() - 1;
  Segment local(0, 2 * size);
  Segment target(1, 2 * size + 8, {GetParam()});
  const std::uint64_t flag_before = load_word(target, 2 * size);
  barrier();
  if (my_rank() != driver) {
    stay_outside_the_library_until([&] { return load_word(target, 2 * size) != flag_before; });
    gaspi_notification_t value = 0;
    ok(gaspi_notify_reset(target, 0, &value));
    EXPECT_EQ(value, 9U);
    target.expect(0, size, local.pattern_of(driver));
    return target.verify(0, 2 * size);
  }
  sleep_milliseconds(20);
  for (gaspi_rank_t rank = 0; rank < driver; ++rank) {
    ok(gaspi_proc_ping(rank, GASPI_BLOCK));
    ok(gaspi_segment_register(local, rank, GASPI_BLOCK));
    local.expect(size, size, target.pattern_of(rank) + size);
    ok(gaspi_read(local, size, rank, target, size, size, 5, GASPI_BLOCK));
    ok(gaspi_write_notify(local, 0, rank, target, 0, size, 0, 9, 6, GASPI_BLOCK));
    wait_for_queue(5);
    local.verify();
    ok(gaspix_flush(6, rank, GASPI_BLOCK));
    gaspi_atomic_value_t old = 0;
    ok(gaspi_atomic_fetch_add(target, 2 * size, rank, 1, &old, GASPI_BLOCK));
  }
}

// The posts may wait for a connection, a mapping or room, and the sender never comes back for them.
TEST_P(Concurrency, ASenderNeedNotCallTheLibraryAgain) {
  constexpr std::size_t kPosts = 500;
  const std::size_t size = scaled(8 * kKiB, 256) / 8 * 8;
  const Segment source(0, kPosts * size);
  Segment target(1, source.size(), {GetParam()});
  const Queue queue;
  for (std::size_t at = 0; at < source.size(); at += size) {
    ok(gaspi_write(source, at, next_rank(), target, at, size, queue, GASPI_TEST));
  }
  races_on_purpose(target.data() + target.size() - 8, 8);
  std::uint64_t last_word = 0;
  generate(std::as_writable_bytes(std::span(&last_word, 1)),
           source.pattern_of(previous_rank()) + (source.size() - 8));
  stay_outside_the_library_until([&] { return load_word(target, target.size() - 8) == last_word; });
  barrier();
  target.expect(0, target.size(), source.pattern_of(previous_rank()));
  target.verify();
}

TEST_P(Concurrency, ARankMayForkAndRunCommands) {
  constexpr std::size_t kHalf = 20 * kKiB;
  Segment segment(0, 2 * kHalf, {GetParam()});
  for (std::size_t round = 0; round < 2; ++round) {
    segment.fill(0, kHalf, {mix({round, my_rank()})});
    segment.expect(kHalf, kHalf, {mix({round, previous_rank()})});
    ok(gaspi_write_notify(segment, 0, next_rank(), segment, kHalf, kHalf, 0, 1, 0, GASPI_BLOCK));
    take(segment, 0);
    segment.verify();
    wait_for_queue();
    if (round == 0) {
      const pid_t child = ::fork();
      if (child == 0) ::_exit(7);
      int status = 0;
      EXPECT_EQ(::waitpid(child, &status, 0), child);
      EXPECT_EQ(WEXITSTATUS(status), 7);
      EXPECT_EQ(WEXITSTATUS(std::system("exit 3")), 3);
    }
    barrier();
  }
}

}  // namespace
}  // namespace gasket::test
