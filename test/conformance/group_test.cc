// Groups and barriers.
#include <array>
#include <atomic>
#include <deque>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

// Shows that the group joins exactly its members, and the same group on each.
void check_group(gaspi_group_t group, std::size_t mark) {
  std::size_t expected = 0;
  for (const gaspi_rank_t member : members_of(group)) expected += mix({member, mark});
  EXPECT_EQ(sum_over(group, mix({my_rank(), mark})), expected);
  barrier(group);
}

TEST(Groups, AllHoldsEveryRankAndNeedsNoCommit) {
  EXPECT_EQ(members_of(GASPI_GROUP_ALL), all_ranks());
  check_group(GASPI_GROUP_ALL, 0);
  ok(gaspi_group_commit(GASPI_GROUP_ALL, GASPI_BLOCK));
  check_group(GASPI_GROUP_ALL, 1);
}

TEST(Groups, KeepTheirMembersInOrder) {
  const Ranks ascending = all_ranks();
  const Group group(Ranks(ascending.rbegin(), ascending.rend()), Group::uncommitted);
  EXPECT_EQ(value_of(gaspi_group_num), 2U);
  EXPECT_EQ(members_of(group), ascending);
  ok(gaspi_group_commit(group, GASPI_BLOCK));
  EXPECT_EQ(members_of(group), ascending);
}

TEST(Groups, MayHaveAnotherIdOnEachMember) {
  std::deque<Group> padding;
  while (padding.size() < my_rank() % 5U) padding.emplace_back(Ranks(), Group::uncommitted);
  const Group group(all_ranks());
  EXPECT_EQ(gaspi_group_t(group), padding.size() + 1);
  check_group(group, 0);
  const Segment segment(0, kKiB, {.group = group});
  notify(segment, next_rank(), 0, 5);
  EXPECT_EQ(take(segment, 0), 5U);
}

TEST(Groups, WithEqualMembersMatchInCommitOrder) {
  const Group one(all_ranks(), Group::uncommitted);
  const Group other(all_ranks(), Group::uncommitted);
  const bool odd = my_rank() % 2 == 1;
  const std::array<gaspi_group_t, 2> groups = {odd ? one : other, odd ? other : one};
  for (const gaspi_group_t group : groups) ok(gaspi_group_commit(group, GASPI_BLOCK));
  on_threads(2, [&](unsigned thread) {
    for (std::size_t round = 0; round < scaled(20); ++round) {
      check_group(groups[thread], mix({thread, round}));
    }
  });
}

TEST(Groups, ThatOverlapWorkSideBySide) {
  NEEDS_RANKS(3);
  const Group left({previous_rank(), my_rank()}, Group::uncommitted);
  const Group right({my_rank(), next_rank()}, Group::uncommitted);
  on_threads(2, [&](unsigned thread) {
    const gaspi_group_t group = thread == 0 ? left : right;
    ok(gaspi_group_commit(group, GASPI_BLOCK));
    for (std::size_t round = 0; round < scaled(20); ++round) check_group(group, round);
  });
}

// Ranks run ahead into the next group of that id while others still finish with the last.
TEST(Groups, CanBeDeletedAndMadeAgain) {
  Random shared(1);
  for (std::size_t round = 0; round < scaled(80, 8); ++round) {
    Ranks members = all_ranks();
    if (round % 2 == 1) std::erase_if(members, [&](int) { return shared.below(3) == 0; });
    if (!includes(members, my_rank())) continue;
    const Group group(members);
    for (std::size_t uses = round % 3; uses > 0; --uses) check_group(group, round);
  }
}

TEST(Groups, RunOutAtTheLimit) {
  std::deque<Group> groups;
  while (groups.size() + 1 < value_of(gaspi_group_max)) groups.emplace_back(all_ranks());
  gaspi_group_t excess = 0;
  returns(GASPI_ERR_MANY_GRP, gaspi_group_create(&excess));
  EXPECT_EQ(value_of(gaspi_group_num), value_of(gaspi_group_max));
  check_group(groups.back(), 0);
  groups.pop_front();
  check_group(Group(all_ranks()), 1);
}

TEST(Groups, CommitTimesOutAndResumes) {
  const Segment signals(0, 1);
  for (const gaspi_rank_t latecomer : {0, rank_count() - 1}) {
    const Group group(all_ranks(), Group::uncommitted);
    with_latecomer(signals, latecomer,
                   [&](gaspi_timeout_t timeout) { return gaspi_group_commit(group, timeout); });
    check_group(group, latecomer);
  }
}

TEST(Groups, RefuseAnotherSegmentWhileACreationHasTimedOut) {
  const Segment signals(0, 1);
  std::array<std::uint64_t, 2> memory{};
  const auto use = [](gaspi_segment_id_t id, void* address, gaspi_size_t size,
                      gaspi_timeout_t timeout) {
    return gaspi_segment_use(id, address, size, GASPI_GROUP_ALL, timeout, 0);
  };
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    const gaspi_return_t result = use(1, &memory[0], 8, timeout);
    if (result != GASPI_TIMEOUT) return result;
    for (const gaspi_return_t other :
         {use(2, &memory[0], 8, GASPI_TEST), use(1, &memory[1], 8, GASPI_TEST),
          use(1, &memory[0], 16, GASPI_TEST),
          gaspi_segment_create(1, 8, GASPI_GROUP_ALL, GASPI_TEST, GASPI_ALLOC_DEFAULT)}) {
      returns(GASPI_ERR_ACTIVE_COLL, other);
    }
    return result;
  });
  EXPECT_EQ(static_cast<void*>(address_of(1)), &memory[0]);
  barrier();
  ok(gaspi_segment_delete(1));
}

TEST(Groups, RefuseAnotherGridWhileACreationHasTimedOut) {
  const Segment signals(0, 1);
  gaspix_cart_t cart = 0;
  const auto create = [&](std::array<int, 2> extents, gaspi_timeout_t timeout) {
    return gaspix_cart_create(GASPI_GROUP_ALL, 2, extents.data(), nullptr, nullptr, &cart, timeout);
  };
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    const gaspi_return_t result = create({rank_count(), 1}, timeout);
    if (result != GASPI_TIMEOUT) return result;
    returns(GASPI_ERR_ACTIVE_COLL, create({1, rank_count()}, GASPI_TEST));
    returns(GASPI_ERR_ACTIVE_COLL, create({-1, 1}, GASPI_TEST));
    return result;
  });
  ok(gaspix_cart_free(cart));
}

TEST(Groups, DeletedInMidCallFailTheOtherMembers) {
  NEEDS_RANKS(3);
  const Segment signals(0, 1);
  for (const Group::State state : {Group::uncommitted, Group::committed}) {
    {
      const Group group(all_ranks(), state);
      const auto call = state == Group::committed ? gaspi_barrier : gaspi_group_commit;
      // Rank 0 gives up and the ranks from 2 on come late, so rank 1 cannot succeed.
      if (my_rank() == 0) returns(GASPI_TIMEOUT, call(group, 5));
      if (my_rank() == 1) {
        returns(GASPI_ERROR, call(group, GASPI_BLOCK));
        for (gaspi_rank_t rank = 2; rank < rank_count(); ++rank) notify(signals, rank, 0);
      }
      if (my_rank() >= 2) {
        take(signals, 0);
        const gaspi_return_t late = call(group, GASPI_BLOCK);
        EXPECT_TRUE(late == GASPI_ERROR || late == GASPI_SUCCESS) << late;
      }
    }
    check_group(Group(all_ranks()), state);
  }
}

TEST(Barrier, HoldsEveryMemberAndDeliversTheirWrites) {
  on_several_groups([](gaspi_group_t group) {
    constexpr std::size_t kSlot = 24 * kKiB;
    const Segment source(0, 2 * kSlot, {.group = group});
    Segment target(1, 2 * kSlot * rank_count(), {.group = group});
    Random shared(2);
    for (std::size_t round = 0; round < scaled(30, 4); ++round) {
      const std::size_t size = shared.size_up_to(kSlot);
      const std::size_t from = shared.below(kSlot);
      const gaspi_queue_id_t queue = shared.below(8);
      const auto slot_of = [&](gaspi_rank_t rank) { return (2 * rank + round % 2) * kSlot; };
      for (const gaspi_rank_t member : members_of(group)) {
        post(queue, [&] {
          return gaspi_write(source, from, member, target, slot_of(my_rank()), size, queue, 0);
        });
        target.expect(slot_of(member), size, source.pattern_of(member) + from);
      }
      barrier(group);
      for (const gaspi_rank_t member : members_of(group)) target.verify(slot_of(member), kSlot);
    }
  });
}

// Had a repeated call counted twice, the next barrier would let somebody through early.
TEST(Barrier, TimesOutAndResumesOnce) {
  const Segment signals(0, 1);
  for (const gaspi_rank_t latecomer : {0, rank_count() - 1, rank_count() / 2, 0}) {
    with_latecomer(signals, latecomer,
                   [](gaspi_timeout_t timeout) { return gaspi_barrier(GASPI_GROUP_ALL, timeout); });
  }
}

TEST(Barrier, OverlapsWithAReduction) {
  NEEDS_RANKS(2);
  const auto meet = [](gaspi_timeout_t timeout) { return gaspi_barrier(GASPI_GROUP_ALL, timeout); };
  if (my_rank() != 0) times_out(meet);
  EXPECT_EQ(sum_over(GASPI_GROUP_ALL, 3), 3U * rank_count());
  ok(meet(GASPI_BLOCK));
}

// Rank 0's threads overlap, since the others come only once both have been seen waiting.
TEST(Barrier, LetsASecondThreadTakeItsTurn) {
  NEEDS_RANKS(2);
  const Segment signals(0, 1);
  if (my_rank() != 0) {
    take(signals, 0);
    barrier();
    return barrier();
  }
  std::atomic<unsigned> waiting = 0;
  on_threads(2, [&](unsigned) {
    times_out([](gaspi_timeout_t timeout) { return gaspi_barrier(GASPI_GROUP_ALL, timeout); });
    if (++waiting == 2) {
      for (gaspi_rank_t rank = 1; rank < rank_count(); ++rank) notify(signals, rank, 0);
    }
    barrier();
  });
}

}  // namespace
}  // namespace gasket::test
