// Runs alone, and on several ranks under programs_test.
#include <gtest/gtest.h>

#include <GASPIX.hpp>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

namespace gaspix {
namespace {

using namespace std::chrono_literals;

static_assert(Timeout(2s).milliseconds() == 2000);
static_assert(Timeout(1us).milliseconds() == 1);
static_assert(Timeout(-1s).milliseconds() == GASPI_TEST);
static_assert(forever.milliseconds() == GASPI_BLOCK);

Rank me = 0;
Rank everybody = 0;

Rank right() { return (me + 1) % everybody; }
Rank left() { return (me + everybody - 1) % everybody; }

gaspi_return_t thrown_by(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return GASPI_SUCCESS;
}

std::array<gaspi_number_t, 3> groups_segments_and_queues() {
  std::array<gaspi_number_t, 3> counts{};
  gaspi_group_num(&counts[0]);
  gaspi_segment_num(&counts[1]);
  gaspi_queue_num(&counts[2]);
  return counts;
}

TEST(CppInterface, PostsWaitWhenTheQueueIsFull) {
  constexpr std::size_t kCount = 3000;
  const Segment segment(0, 2 * kCount * sizeof(int));
  const auto words = segment.as<int>();
  std::iota(words.begin(), words.begin() + kCount, me * 10000);
  const Queue queue;
  for (std::size_t index = 0; index < kCount; ++index) {
    queue.write(words.subspan(index, 1), words.subspan(kCount + index, 1).on(right()));
  }
  queue.notify(right(), segment.id(), {5, 42});
  const Notification taken = segment.take(0, 10);
  EXPECT_EQ(taken.id, 5u);
  EXPECT_EQ(taken.value, 42u);
  for (std::size_t index = 0; index < kCount; ++index) {
    ASSERT_EQ(words[kCount + index], left() * 10000 + int(index));
  }
  EXPECT_FALSE(segment.take(0, 10, 2ms));
  EXPECT_TRUE(queue.flush());
  Group::all().barrier();
}

TEST(CppInterface, ReadsFromTheCallersOwnMemory) {
  std::vector<double> memory = {double(me), -1, -1};
  const Segment segment(1, std::as_writable_bytes(std::span(memory)));
  const auto values = segment.as<double>();
  const Queue queue(0);
  queue.read(values.subspan(0, 1).on(right()), values.subspan(1, 1));
  queue.wait();
  queue.read(values.subspan(0, 1).on(left()), segment.as<double>(16), 3);
  segment.take(3);
  EXPECT_EQ(memory, (std::vector<double>{double(me), double(right()), double(left())}));
  Group::all().barrier();
}

TEST(CppInterface, Collectives) {
  const Group all = Group::all();
  std::vector<long> sums(1000, me + 1);
  while (!all.allreduce(sums, GASPI_OP_SUM, 1ms)) {
  }
  EXPECT_EQ(sums, std::vector<long>(1000, everybody * (everybody + 1) / 2));
  EXPECT_EQ(all.combine(-float(me), GASPI_OP_MIN), 1.0f - float(everybody));

  short pair[2] = {short(me), 9};
  all.broadcast(pair, everybody - 1);
  EXPECT_EQ(pair[0], everybody - 1);

  std::vector<int> gathered(everybody), exchanged(everybody);
  all.allgather(std::array{10 * me}, gathered);
  for (Rank rank = 0; rank < everybody; ++rank) EXPECT_EQ(gathered[rank], 10 * rank);
  for (int& value : gathered) value += me;
  all.alltoall(gathered, exchanged);
  for (Rank rank = 0; rank < everybody; ++rank) EXPECT_EQ(exchanged[rank], 10 * me + rank);
}

TEST(CppInterface, OwnersGiveBackTheirIdsOnce) {
  const auto before = groups_segments_and_queues();
  {
    Group alone(std::array{me});
    Segment segment(2, 64, alone);
    std::vector<Queue> queues(2);
    queues[0] = std::move(queues[1]);
    const Group moved_group = std::move(alone);
    const Segment moved_segment = std::move(segment);
    const Queue borrowed(0);
    EXPECT_EQ(moved_group.size(), 1u);
    EXPECT_EQ(groups_segments_and_queues(),
              (std::array{before[0] + 1, before[1] + 1, before[2] + 1}));
  }
  EXPECT_EQ(thrown_by([] { const Group wrong(std::array{everybody}); }), GASPI_ERR_INV_RANK);
  EXPECT_EQ(groups_segments_and_queues(), before);
}

TEST(CppInterface, MistakesThrow) {
  const Segment segment(3, 64);
  const auto words = segment.as<long>();
  const Queue queue(0);
  EXPECT_EQ(thrown_by([&] { words.subspan(7, 2); }), GASPI_ERR_INV_LOC_OFF);
  EXPECT_EQ(thrown_by([&] { words.subspan(1, SIZE_MAX); }), GASPI_ERR_INV_LOC_OFF);
  EXPECT_EQ(thrown_by([&] { segment.as<long>(4); }), GASPI_ERR_UNALIGN_OFF);
  EXPECT_EQ(thrown_by([&] { segment.take(0, 0); }), GASPI_ERR_INV_NUM);
  EXPECT_EQ(thrown_by([&] { queue.write(words, words.subspan(0, 1).on(me)); }),
            GASPI_ERR_INV_COMMSIZE);
  EXPECT_EQ(thrown_by([&] { queue.write(words, words.on(everybody)); }), GASPI_ERR_INV_RANK);
  EXPECT_EQ(thrown_by([&] { Group::all().allgather(words, words.subspan(0, 1)); }),
            GASPI_ERR_INV_SIZE);
  Group::all().barrier();
}

}  // namespace
}  // namespace gaspix

int main(int count, char** arguments) try {
  testing::InitGoogleTest(&count, arguments);
  const gaspix::Runtime job;
  gaspix::me = job.rank();
  gaspix::everybody = job.size();
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
