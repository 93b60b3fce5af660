// Plays plans and schedules through for far more shapes of group than real jobs could cover.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "runtime/collective/plan.h"
#include "runtime/collective/schedule.h"

namespace gasket {
namespace {

Clusters deal(Member members, std::size_t hosts, unsigned seed) {
  std::mt19937 random(seed);
  Clusters clusters(hosts);
  for (Member member = 0; member < members; ++member) {
    clusters[member < hosts ? member : random() % hosts].push_back(member);
  }
  return clusters;
}

std::vector<Clusters> shapes_up_to(Member largest) {
  std::vector<Clusters> shapes;
  for (Member members = 1; members <= largest; ++members) {
    for (const Member hosts : std::set<Member>{1, 2, 3, members / 2 + 1, members}) {
      if (hosts <= members) shapes.push_back(deal(members, hosts, members));
    }
  }
  return shapes;
}

Member count_members(const Clusters& clusters) {
  Member members = 0;
  for (const auto& cluster : clusters) members += Member(cluster.size());
  return members;
}

// Each member's result, with brackets that show the order of combination.
std::vector<std::string> play_plans(const Clusters& clusters) {
  const Member members = count_members(clusters);
  std::vector<Plan> plans;
  std::vector<std::string> values;
  for (Member member = 0; member < members; ++member) {
    plans.push_back(make_plan(clusters, member));
    values.push_back("<" + std::to_string(member) + ">");
  }
  std::map<std::pair<Member, std::uint32_t>, std::pair<Member, std::string>> mail;
  std::vector<std::size_t> done(members);
  std::vector<bool> sent(members);
  for (bool moved = true; std::exchange(moved, false);) {
    for (Member self = 0; self < members; ++self) {
      if (done[self] == plans[self].size()) continue;
      const PlanStep& step = plans[self][done[self]];
      for (const auto& [target, slot] : sent[self] ? std::vector<PlanLink>() : step.targets) {
        EXPECT_LT(slot, kPlanSlots);
        EXPECT_TRUE(mail.try_emplace({target, slot}, self, values[self]).second) << "a shared slot";
      }
      moved |= !sent[self];
      sent[self] = true;
      if (!std::ranges::all_of(step.sources,
                               [&](PlanLink from) { return mail.contains({self, from.slot}); })) {
        continue;
      }
      std::vector<std::string> operands;
      for (const auto& [source, slot] : step.sources) {
        EXPECT_EQ((mail[{self, slot}].first), source);
        operands.push_back(mail[{self, slot}].second);
      }
      if (!step.replaces) operands.insert(operands.begin() + long(step.own_position), values[self]);
      values[self] =
          operands.size() == 1
              ? operands[0]
              : std::accumulate(operands.begin(), operands.end(), std::string("(")) + ")";
      ++done[self];
      sent[self] = false;
      moved = true;
    }
  }
  for (Member self = 0; self < members; ++self) EXPECT_EQ(done[self], plans[self].size());
  return values;
}

TEST(Plan, EveryMemberCombinesEveryValueOnceAndInTheSameOrder) {
  std::vector<Clusters> shapes = shapes_up_to(40);
  for (const std::size_t hosts : {1, 3, 300}) shapes.push_back(deal(300, hosts, 1));
  for (const Clusters& clusters : shapes) {
    const std::vector<std::string> results = play_plans(clusters);
    SCOPED_TRACE(results.front());
    EXPECT_EQ(std::ranges::count(results, results.front()), long(results.size()));
    EXPECT_EQ(std::ranges::count(results.front(), '<'), long(results.size()));
    for (Member member = 0; member < results.size(); ++member) {
      EXPECT_NE(results.front().find("<" + std::to_string(member) + ">"), std::string::npos);
    }
  }
}

TEST(Plan, TheLargestJobHasFewPartnersAndOnlyLeadersLeaveTheirHost) {
  for (const std::size_t hosts : {1, 2, 1024, 65535}) {
    const Clusters clusters = deal(65535, hosts, 7);
    for (const Member self : {clusters[0].front(), clusters.back().back()}) {
      const auto& own = self == clusters[0].front() ? clusters[0] : clusters.back();
      std::size_t partners = 0;
      for (const PlanStep& step : make_plan(clusters, self)) {
        partners += step.targets.size();
        for (const auto& [member, slot] : step.targets) {
          EXPECT_LT(slot, kPlanSlots);
          EXPECT_TRUE(self == own.front() || std::ranges::binary_search(own, member));
        }
      }
      EXPECT_GT(partners, 0U);
      EXPECT_LE(partners, 3U * std::bit_width(65535U));
    }
  }
}

// No send finishes before its receive is posted, which is the least that the real pipes allow.
// Reductions add bytes.
void play_schedules(const std::deque<Schedule>& schedules) {
  std::vector<std::size_t> next(schedules.size());
  std::vector<std::vector<Move>> open(schedules.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (Member self = 0; self < schedules.size(); ++self) {
      if (open[self].empty() && next[self] < schedules[self].round_count()) {
        std::ranges::copy(schedules[self].round(next[self]++), std::back_inserter(open[self]));
        moved = true;
      }
      moved |= 0 != std::erase_if(open[self], [&](const Move& move) {
                 if (move.kind == Move::Kind::copy && move.size != 0)
                   std::memmove(move.target, move.source, move.size);
                 if (move.kind != Move::Kind::receive) return move.kind == Move::Kind::copy;
                 const auto send = std::ranges::find_if(open[move.partner], [&](const Move& other) {
                   return other.kind == Move::Kind::send && other.partner == self;
                 });
                 if (send == open[move.partner].end()) return false;
                 EXPECT_EQ(send->size, move.size);
                 for (const std::size_t at : std::views::iota(0UZ, move.size)) {
                   const int own = move.source != nullptr ? int(move.source[at]) : 0;
                   move.target[at] = std::byte(int(send->source[at]) + own);
                 }
                 open[move.partner].erase(send);
                 return true;
               });
    }
  }
  for (const auto& moves : open) EXPECT_TRUE(moves.empty()) << "a deadlock";
}

Bytes noise(std::size_t size, unsigned seed) {
  Bytes bytes(size + 8);
  std::mt19937_64 random(seed);
  for (std::size_t at = 0; at < size; at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
  bytes.resize(size);
  return bytes;
}

void play_for(const Clusters& clusters, const std::function<void(Schedule&, Member)>& make) {
  std::deque<Schedule> schedules;
  for (Member self = 0; self < count_members(clusters); ++self) {
    make(schedules.emplace_back(clusters, self), self);
  }
  play_schedules(schedules);
}

void check_broadcast_and_allreduce(const Clusters& clusters, std::size_t size) {
  const Member members = count_members(clusters);
  std::vector<Bytes> buffers;
  Bytes sum(size);
  for (Member self = 0; self < members; ++self) {
    const Bytes& input = buffers.emplace_back(noise(size, self));
    for (std::size_t at = 0; at < size; ++at) sum[at] = std::byte(int(sum[at]) + int(input[at]));
  }
  play_for(clusters, [&](Schedule& schedule, Member self) {
    schedule.make_allreduce(buffers[self], buffers[self].data());
  });
  EXPECT_EQ(std::ranges::count(buffers, sum), members);

  const Member root = members * 2 / 3;
  buffers[root] = noise(size, 99);
  play_for(clusters,
           [&](Schedule& schedule, Member self) { schedule.make_broadcast(root, buffers[self]); });
  EXPECT_EQ(std::ranges::count(buffers, noise(size, 99)), members);
}

TEST(Schedule, BroadcastAndAllreduceReachEveryMemberByTreeRingAndChain) {
  for (const Clusters& clusters : shapes_up_to(13)) {
    for (const std::size_t size : {0, 24, 14008}) check_broadcast_and_allreduce(clusters, size);
  }
  check_broadcast_and_allreduce(deal(3, 2, 1), 800008);
}

TEST(Schedule, AllgatherAndAlltoallPlaceEveryBlock) {
  for (const Clusters& clusters : shapes_up_to(19)) {
    for (const std::size_t size : {3, 6001}) {
      const Member members = count_members(clusters);
      const Bytes whole = noise(members * members * size, members);
      const auto row = [&](Member self) { return &whole[self * members * size]; };
      std::vector<Bytes> outputs(members, Bytes(members * size));
      play_for(clusters, [&](Schedule& schedule, Member self) {
        schedule.make_allgather(&whole[self * size], outputs[self].data(), {size});
      });
      EXPECT_EQ(std::ranges::count(outputs, Bytes(row(0), row(0) + members * size)), members);

      play_for(clusters, [&](Schedule& schedule, Member self) {
        schedule.make_alltoall(row(self), {size}, outputs[self].data(), {size});
      });
      for (Member pair = 0; pair < members * members; ++pair) {
        const Member from = pair / members;
        const Member to = pair % members;
        ASSERT_EQ(std::memcmp(&outputs[to][from * size], row(from) + to * size, size), 0);
      }
    }
  }
}

}  // namespace
}  // namespace gasket
