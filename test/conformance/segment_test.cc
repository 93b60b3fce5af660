// Making, registering, mapping and deleting segments.
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

using SegmentIds = std::vector<gaspi_segment_id_t>;

SegmentIds listed_segments() {
  SegmentIds ids(value_of(gaspi_segment_num));
  ok(gaspi_segment_list(ids.size(), ids.data()));
  return ids;
}

gaspi_size_t size_of(gaspi_segment_id_t segment, gaspi_rank_t rank) {
  gaspi_size_t size = 0;
  ok(gaspi_segment_size(segment, rank, &size));
  return size;
}

// Each rank fills the first `size` bytes of the next rank's `target`, and checks its own.
void fill_around_the_ring(const Segment& source, gaspi_segment_id_t target, std::size_t size) {
  ok(gaspi_write_notify(source, 0, next_rank(), target, 0, size, 0, 1, 0, GASPI_BLOCK));
  take(target, 0);
  require_pattern(address_of(target), size, source.pattern_of(previous_rank()));
  wait_for_queue();
  barrier();
}

RUN_ON_EACH_MEMORY(SegmentLife);

TEST(Segments, StartAlignedAndClearedEvenWhereAnotherWas) {
  constexpr std::size_t kSize = 70001;
  for (int round = 0; round < 3; ++round) {
    ok(gaspi_segment_create(7, kSize, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
    EXPECT_EQ(std::uintptr_t(address_of(7)) % ::getpagesize(), 0U);
    require_equal({address_of(7), kSize}, std::vector<std::byte>(kSize));
    EXPECT_FALSE(any_notification_set(7));
    generate({address_of(7), kSize}, {1});
    barrier();
    notify(7, next_rank(), 9);
    barrier();
    ok(gaspi_segment_delete(7));
  }
}

TEST(Segments, AreListedHoweverTheyWereMade) {
  const Buffer memory(100, {1});
  EXPECT_EQ(value_of(gaspi_segment_avail_local), 0);
  ok(gaspi_segment_bind(200, memory.data(), memory.size(), 0));
  ok(gaspi_segment_alloc(0, 1, GASPI_ALLOC_DEFAULT));
  ok(gaspi_segment_alloc(254, 1, GASPI_ALLOC_DEFAULT));
  {
    const Segment used(1, 8, {Memory::bound});
    const Segment created(3, 8);
    EXPECT_EQ(listed_segments(), (SegmentIds{0, 1, 3, 200, 254}));
    EXPECT_EQ(value_of(gaspi_segment_avail_local), 2);
  }
  EXPECT_EQ(listed_segments(), (SegmentIds{0, 200, 254}));
  EXPECT_EQ(address_of(200), memory.data());
  for (const gaspi_segment_id_t id : listed_segments()) ok(gaspi_segment_delete(id));
  memory.verify();
}

TEST(Segments, RunOutAtTheLimit) {
  if (my_rank() != rank_count() - 1) return;  // it involves no other rank
  const gaspi_number_t most = value_of(gaspi_segment_max);
  for (gaspi_number_t id = 0; id < most; ++id) ok(gaspi_segment_alloc(id, 1, GASPI_ALLOC_DEFAULT));
  EXPECT_EQ(value_of(gaspi_segment_num), most);
  gaspi_segment_id_t free_id = 0;
  returns(GASPI_ERR_MANY_SEG, gaspi_segment_avail_local(&free_id));
  returns(GASPI_ERR_MANY_SEG, gaspi_segment_alloc(most, 1, GASPI_ALLOC_DEFAULT));
  for (gaspi_number_t id = 0; id < most; ++id) ok(gaspi_segment_delete(id));
}

TEST_P(SegmentLife, SizesMayDifferByRank) {
  const auto size_on = [](gaspi_rank_t rank) { return 1 + 4099 * std::size_t(rank); };
  const Segment source(0, 2);
  Segment target(1, size_on(my_rank()), {GetParam()});
  for (const gaspi_rank_t rank : all_ranks()) EXPECT_EQ(size_of(target, rank), size_on(rank));
  const gaspi_offset_t last = size_on(next_rank()) - 1;
  returns(GASPI_ERR_INV_REM_OFF, gaspi_write(source, 0, next_rank(), target, last, 2, 0, 0));
  ok(gaspi_write(source, 0, next_rank(), target, last, 1, 0, GASPI_BLOCK));
  barrier();
  target.expect(target.size() - 1, 1, source.pattern_of(previous_rank()));
  target.verify();
}

TEST(Segments, MayBeAllocatedOnOneRankAndBoundOnAnother) {
  const Segment source(0, 40 * kKiB);
  const Segment target(1, source.size(), {kMemories[my_rank() % 2]});
  fill_around_the_ring(source, target, source.size());
}

TEST_P(SegmentLife, RegistrationIsOneSided) {
  // No other test makes a segment of this id, so no rank can remember one.
  const gaspi_segment_id_t id = 90 + int(GetParam());
  const Segment source(0, 5000);
  const Buffer memory(source.size(), {1});
  ok(GetParam() == Memory::bound ? gaspi_segment_bind(id, memory.data(), memory.size(), 0)
                                 : gaspi_segment_alloc(id, memory.size(), GASPI_ALLOC_DEFAULT));
  barrier();
  if (rank_count() > 1) {
    returns(GASPI_ERR_INV_SEG, gaspi_write(source, 0, next_rank(), id, 0, 1, 0, GASPI_BLOCK));
  }
  barrier();
  test_until_done([&](gaspi_timeout_t timeout) {
    return gaspi_segment_register(id, previous_rank(), timeout);
  });
  ok(gaspi_segment_register(id, previous_rank(), GASPI_BLOCK));
  notify(source, previous_rank(), 0);
  take(source, 0);
  EXPECT_EQ(size_of(id, next_rank()), memory.size());
  fill_around_the_ring(source, id, memory.size());
  ok(gaspi_segment_delete(id));
}

TEST(Segments, ServeAsSourceAndDestinationWithoutRegistration) {
  Segment remote(0, 2 * kKiB);
  Buffer local(2 * kKiB, {my_rank()});
  ok(gaspi_segment_bind(1, local.data(), local.size(), 0));
  ok(gaspi_write(1, 0, next_rank(), remote, 0, kKiB, 0, GASPI_BLOCK));
  ok(gaspi_read(1, kKiB, next_rank(), remote, kKiB, kKiB, 0, GASPI_BLOCK));
  wait_for_queue();
  ok(gaspi_segment_delete(1));
  barrier();
  local.expect(kKiB, kKiB, remote.pattern_of(next_rank()) + kKiB);
  local.verify();
  remote.expect(0, kKiB, {previous_rank()});
  remote.verify();
}

TEST(Segments, BindAnyAddress) {
  constexpr std::size_t kSize = 3001;
  static std::byte in_data[kSize];
  std::byte on_stack[kSize];
  const Segment source(0, kSize);
  Segment outer(1, 3 * kSize);
  for (std::byte* address : {+in_data, +on_stack, outer.data() + kSize}) {
    ok(gaspi_segment_use(2, address, kSize, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
    EXPECT_EQ(address_of(2), address);
    fill_around_the_ring(source, 2, kSize);
    EXPECT_FALSE(any_notification_set(outer));
    ok(gaspi_segment_delete(2));
  }
  outer.expect(kSize, kSize, source.pattern_of(previous_rank()));
  outer.verify();
}

TEST_P(SegmentLife, CreationTimesOutAndResumes) {
  const Segment source(0, 5000);
  const Buffer memory(source.size(), {1});
  for (const gaspi_rank_t latecomer : {0, rank_count() - 1}) {
    with_latecomer(source, latecomer, [&](gaspi_timeout_t timeout) {
      return GetParam() == Memory::bound
                 ? gaspi_segment_use(1, memory.data(), memory.size(), GASPI_GROUP_ALL, timeout, 0)
                 : gaspi_segment_create(1, memory.size(), GASPI_GROUP_ALL, timeout,
                                        GASPI_ALLOC_DEFAULT);
    });
    EXPECT_EQ(listed_segments(), (SegmentIds{0, 1}));
    fill_around_the_ring(source, 1, memory.size());
    ok(gaspi_segment_delete(1));
  }
}

// A peer that kept the last segment's mapping, key or size would miss the new one.
TEST(Segments, CanBeDeletedAndMadeAgain) {
  Random own(my_rank());
  Random shared(3);
  for (std::size_t round = 0; round < scaled(40, 6); ++round) {
    const std::size_t half = 1 + shared.size_up_to(64 * kKiB);
    Segment segment(0, 2 * half, {.memory = kMemories[own.below(2)], .round = round});
    ok(gaspi_write_notify(segment, 0, next_rank(), segment, half, half, 0, round + 1, 0, 0));
    EXPECT_EQ(take(segment, 0), round + 1);
    segment.expect(half, half, segment.pattern_of(previous_rank()));
    segment.verify();
    wait_for_queue();
  }
}

TEST_P(SegmentLife, DeletionReachesRanksThatNeverUsedIt) {
  if (rank_count() > 16) GTEST_SKIP() << "in larger groups only its users hear of a deletion";
  const Segment source(0, 8);
  const Buffer memory(8, {1});
  for (const bool collectively : {true, false}) {
    if (collectively) {
      ok(GetParam() == Memory::bound
             ? gaspi_segment_use(1, memory.data(), 8, GASPI_GROUP_ALL, GASPI_BLOCK, 0)
             : gaspi_segment_create(1, 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
    } else {
      ok(gaspi_segment_alloc(1, 8, GASPI_ALLOC_DEFAULT));
      ok(gaspi_segment_register(1, previous_rank(), GASPI_BLOCK));
    }
    barrier();
    ok(gaspi_segment_delete(1));
    barrier();
    gaspi_size_t size = 0;
    // Deletion waits only so long for a peer that is slow to answer.
    sleep_until([&] { return gaspi_segment_size(1, next_rank(), &size) == GASPI_ERR_INV_SEG; });
    returns(GASPI_ERR_INV_SEG, gaspi_write(source, 0, next_rank(), 1, 0, 8, 0, GASPI_BLOCK));
    barrier();
  }
}

// Each of two ranks raises a flag at the other and then looks at its own.
TEST_P(SegmentLife, AFlushOrdersAWriteBeforeLaterLoads) {
  NEEDS_RANKS(2);
  const std::size_t rounds = scaled(300, 10);
  const Segment flags(0, 1 + rounds, {GetParam()});
  std::ranges::fill_n(flags.data(), flags.size(), std::byte(0));
  flags.data()[rounds] = std::byte(1);
  races_on_purpose(flags.data(), rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    barrier();
    std::size_t seen = 0;
    if (my_rank() < 2) {
      ok(gaspi_write(flags, rounds, 1 - my_rank(), flags, round, 1, 0, GASPI_BLOCK));
      ok(gaspix_flush(0, 1 - my_rank(), GASPI_BLOCK));
      seen = std::size_t(std::atomic_ref(flags.data()[round]).load(std::memory_order_relaxed));
      wait_for_queue();
    }
    EXPECT_GT(sum_over(GASPI_GROUP_ALL, seen), 0U);
  }
}

TEST(Segments, OfOneIdStayApartInDisjointGroups) {
  on_several_groups([](gaspi_group_t group) {
    const Segment segment(0, 8, {.group = group});
    for (const gaspi_rank_t member : members_of(group)) notify(segment, member, my_rank());
    for (const gaspi_rank_t member : members_of(group)) take(segment, member);
    barrier(group);
    EXPECT_FALSE(any_notification_set(segment));
  });
}

TEST_P(SegmentLife, DeletionFirstFinishesLocalTransfers) {
  const std::size_t size = scaled(2 * kMiB);
  Segment target(0, size, {GetParam()});
  ok(gaspi_segment_alloc(1, size, GASPI_ALLOC_DEFAULT));
  generate({address_of(1), size}, {my_rank()});
  ok(gaspi_write_notify(1, 0, next_rank(), target, 0, size, 0, 1, 0, GASPI_BLOCK));
  ok(gaspi_segment_delete(1));
  take(target, 0);
  target.expect(0, size, {previous_rank()});
  target.verify();
}

TEST(Segments, MayBeNotifiedByARankThatDeletedItsOwn) {
  NEEDS_RANKS(2);
  ok(gaspi_segment_create(0, 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
  if (my_rank() == 0) {
    for (gaspi_rank_t rank = 1; rank < rank_count(); ++rank) take(0, rank);
  }
  ok(gaspi_segment_delete(0));
  if (my_rank() != 0) notify(0, 0, my_rank());
}

TEST_P(SegmentLife, MappingShowsThePeersMemoryOrNothing) {
  Segment segment(0, 8 * std::size_t(rank_count()), {GetParam()});
  const bool shm = std::string(value_of(gaspix_transport_name)).starts_with("shm");
  gaspi_number_t my_host = 0;
  ok(gaspix_proc_host(my_rank(), &my_host, nullptr));
  for (const gaspi_rank_t rank : all_ranks()) {
    gaspi_pointer_t mapped = &my_host;
    test_until_done([&](auto timeout) { return gaspix_segment_map(0, rank, &mapped, timeout); });
    if (rank == my_rank()) {
      EXPECT_EQ(mapped, segment.data());
      continue;
    }
    gaspi_number_t host = 0;
    ok(gaspix_proc_host(rank, &host, nullptr));
    EXPECT_EQ(mapped != nullptr, shm && host == my_host && GetParam() == Memory::allocated);
    if (mapped == nullptr) continue;
    generate({static_cast<std::byte*>(mapped) + 8 * my_rank(), 8}, {mix({my_rank(), rank})});
    segment.expect(8 * rank, 8, {mix({rank, my_rank()})});
  }
  barrier();
  segment.verify();
}

}  // namespace
}  // namespace gasket::test
