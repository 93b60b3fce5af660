// What holds once gaspi_wait has returned: nothing that the rank does next overtakes its writes.
#include <atomic>
#include <cstring>
#include <list>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

RUN_ON_EACH_MEMORY(AfterAWait);

void write_and_wait(const Segment& source, std::size_t offset, gaspi_rank_t rank,
                    const Segment& target, std::size_t size) {
  ok(gaspi_write(source, offset, rank, target, 0, size, 0, GASPI_BLOCK));
  wait_for_queue();
}

// Each rank writes to the one `distance` further, waits, and calls `signal`, after which its own
// part must be there. A long write is still under way over TCP, and a short one waits behind it.
void expect_writes_before(Memory memory, gaspi_rank_t distance,
                          const std::function<void()>& signal) {
  const std::size_t longest = scaled(4 * kMiB, 64 * kKiB);
  const Segment source(0, 2 * longest);
  Segment target(1, longest, {memory});
  const gaspi_rank_t writer = (my_rank() + rank_count() - distance % rank_count()) % rank_count();
  for (std::size_t round = 1; round <= scaled(4, 2); ++round) {
    const gaspi_rank_t reader = (my_rank() + distance) % rank_count();
    write_and_wait(source, round, reader, target, longest);
    write_and_wait(source, 100 + round, reader, target, 8);
    target.expect(0, longest, source.pattern_of(writer) + round);
    target.expect(0, 8, source.pattern_of(writer) + 100 + round);
    signal();
    target.verify(0, 8);
    target.verify();
    barrier();
  }
}

TEST_P(AfterAWait, AReadOnAnotherQueueSeesTheWrite) {
  const Segment source(0, 4 * kKiB);
  const Segment target(1, 8, {GetParam()});
  Segment copy(2, 8);
  for (std::size_t round = 0; round < scaled(200, 10); ++round) {
    write_and_wait(source, round, next_rank(), target, 8);
    ok(gaspi_read(copy, 0, next_rank(), target, 0, 8, 1, GASPI_BLOCK));
    wait_for_queue(1);
    copy.expect(0, 8, source.pattern_of(my_rank()) + round);
    copy.verify();
  }
}

TEST_P(AfterAWait, ALongWriteOnAnotherQueueReplacesAShortOne) {
  constexpr std::size_t kLong = 40 * kKiB;
  const Segment source(0, 2 * kLong);
  Segment target(1, kLong, {GetParam()});
  for (std::size_t round = 1; round <= scaled(100, 10); ++round) {
    write_and_wait(source, 0, next_rank(), target, 8);
    ok(gaspi_write(source, round, next_rank(), target, 0, kLong, 1, GASPI_BLOCK));
    wait_for_queue(1);
    barrier();
    target.expect(0, kLong, source.pattern_of(previous_rank()) + round);
    target.verify();
    barrier();
  }
}

TEST_P(AfterAWait, ANotificationOnAnotherQueueTrailsTheWrites) {
  expect_writes_before(GetParam(), 1, [] {
    ok(gaspi_notify(1, next_rank(), 0, 1, 1, GASPI_BLOCK));
    wait_for_queue(1);
    take(1, 0);
  });
}

TEST_P(AfterAWait, AnAtomicTrailsTheWrites) {
  const Segment lock(2, 8);
  const auto add = [&](gaspi_rank_t rank, gaspi_atomic_value_t value) {
    gaspi_atomic_value_t old = 0;
    ok(gaspi_atomic_fetch_add(lock, 0, rank, value, &old, GASPI_BLOCK));
    return old;
  };
  gaspi_atomic_value_t expected = add(my_rank(), 0);
  expect_writes_before(GetParam(), 1, [&] {
    add(next_rank(), 1);
    ++expected;
    sleep_until([&] { return add(my_rank(), 0) == expected; });
  });
}

TEST_P(AfterAWait, TheRegistrationOfASegmentTrailsTheWrites) {
  gaspi_segment_id_t id = 10;
  expect_writes_before(GetParam(), 1, [&] {
    ok(gaspi_segment_alloc(++id, 8, GASPI_ALLOC_DEFAULT));
    ok(gaspi_segment_register(id, next_rank(), GASPI_BLOCK));
    gaspi_size_t size = 0;
    sleep_until([&] { return gaspi_segment_size(id, previous_rank(), &size) == GASPI_SUCCESS; });
  });
  for (; id > 10; --id) ok(gaspi_segment_delete(id));
  barrier();
}

// At some distances, the writer's contribution reaches the reader only through other members.
TEST_P(AfterAWait, ACollectiveTrailsTheWrites) {
  std::vector<int> values(1000);
  const auto reduce = [&](auto function, gaspi_number_t count) {
    ok(function(values.data(), values.data(), count, GASPI_OP_MAX, GASPI_TYPE_INT, GASPI_GROUP_ALL,
                GASPI_BLOCK));
  };
  for (const gaspi_rank_t distance : {1, 3}) {
    expect_writes_before(GetParam(), distance, [&] { reduce(gaspi_allreduce, 1); });
    expect_writes_before(GetParam(), distance, [&] { reduce(gaspix_allreduce, values.size()); });
  }
}

TEST_P(AfterAWait, TheCreationOfAGroupOrSegmentTrailsTheWrites) {
  std::list<Group> groups;
  expect_writes_before(GetParam(), 1, [&] { groups.emplace_back(all_ranks()); });
  gaspi_segment_id_t id = 10;
  expect_writes_before(GetParam(), 1, [&] {
    ok(gaspi_segment_create(++id, 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
  });
  for (; id > 10; --id) ok(gaspi_segment_delete(id));
  barrier();
}

// A processor with weak memory order shows the flag first, unless there is a fence between the two.
TEST(ConsecutiveWrites, LandInOrder) {
  const Segment segment(0, 512);
  gaspi_pointer_t mapping = nullptr;
  ok(gaspix_segment_map(segment, next_rank(), &mapping, GASPI_BLOCK));
  if (sum_over(GASPI_GROUP_ALL, mapping == nullptr) != 0) {
    GTEST_SKIP() << "only writes through a mapping store whole words";
  }
  constexpr std::size_t kSource = 0, kData = 128, kFlag = 256;
  const auto word = [&](std::size_t offset) {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(segment.data() + offset));
  };
  races_on_purpose(segment.data(), segment.size());
  word(kData) = word(kFlag) = 0;
  barrier();
  for (std::uint64_t round = 1; round <= scaled(100'000); ++round) {
    word(kSource) = round;
    for (const std::size_t offset : {kData, kFlag}) {
      ok(gaspi_write(segment, kSource, next_rank(), segment, offset, 8, 0, GASPI_BLOCK));
    }
    wait_for_queue();
    const std::uint64_t flag = word(kFlag);
    ASSERT_GE(word(kData).load(), flag);
  }
}

}  // namespace
}  // namespace gasket::test
