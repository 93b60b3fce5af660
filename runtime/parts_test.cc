// Decisions and mechanisms of the core whose corners a job on one small machine does not reach.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <random>
#include <thread>

#include "runtime/census.h"
#include "runtime/memory/copy.h"
#include "runtime/queue/range_set.h"
#include "runtime/queue/record.h"
#include "runtime/route/selection.h"
#include "runtime/sync/biased_lock.h"

namespace gasket {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(NetworkChoice, IsTheBestThatEveryRankHas) {
  const NetworkOffers infiniband{{"verbs", 80}, {"ofi", 20}};
  const NetworkOffers ethernet{{"roce", 60}, {"verbs", 40}, {"ofi", 20}};
  const NetworkOffers plain{{"ofi", 20}};
  EXPECT_EQ(choose_network({infiniband, infiniband}, ""), "verbs");
  EXPECT_EQ(choose_network({ethernet, ethernet}, ""), "roce");
  EXPECT_EQ(choose_network({ethernet, plain, ethernet}, ""), "ofi");
  EXPECT_EQ(choose_network({ethernet, ethernet}, "ofi"), "ofi");
  EXPECT_EQ(choose_network({infiniband, infiniband}, "roce"), "verbs");
  EXPECT_EQ(choose_network({{}, {}}, "ofi"), "");
  EXPECT_THAT([&] { choose_network({plain, plain, {{"verbs", 80}}}, ""); },
              ThrowsMessage<Error>(HasSubstr("rank 2 lacks ofi")));
}

TEST(NetworkChoice, SpellingsOfOneSettingAgree) {
  EXPECT_EQ(normal_transport_setting(" Verbs , SHM,"), "shm,verbs");
}

RankCard card(const char* host, std::uint64_t kernel, unsigned cpus) {
  return {host, kernel, 1, -1, {std::byte(cpus)}};
}

TEST(Census, HostsOfOneNameOnTwoKernelsAreTwoHosts) {
  const Job job = job_from({card("a", 1, 1), card("b", 2, 1), card("a", 3, 1), card("a", 1, 1)}, 3);
  EXPECT_EQ(job.hosts.size(), 3U);
  EXPECT_EQ(job.local_size, 2U);
  EXPECT_EQ(job.local_rank, 1U);
  EXPECT_TRUE(job.is_local(0));
  EXPECT_FALSE(job.is_local(2));
}

TEST(Census, CrowdingCountsTheRanksThatShareACpuOrAQuota) {
  const std::vector bound{card("a", 1, 0b01), card("a", 1, 0b10), card("b", 2, 0b01)};
  EXPECT_EQ(crowding_from(bound, 0, std::nullopt), 1);
  EXPECT_EQ(crowding_from(bound, 0, 0.5), 4);
  const std::vector unbound{card("a", 1, 0b11), card("b", 1, 0b11), card("c", 1, 0b11)};
  EXPECT_EQ(crowding_from(unbound, 0, std::nullopt), 1.5);
}

TEST(RangeSet, NeverMissesAnOverlap) {
  std::mt19937 random(1);
  RangeSet set;
  std::vector<std::pair<SegmentId, std::uint64_t>> added;
  for (int count = 0; count < 100; ++count) {
    added.emplace_back(random() % 3, random() % 100000);
    set.add(added.back().first, added.back().second, 10);
    for (const auto& [segment, offset] : added) ASSERT_TRUE(set.overlaps(segment, offset + 9, 1));
  }
  set.clear();
  set.add(1, 100, 10);
  set.add(1, 500, 10);
  EXPECT_FALSE(set.overlaps(1, 110, 390));
  EXPECT_FALSE(set.overlaps(2, 100, 10));
}

TEST(ImmediateFormat, CarriesWhatItSaysItHolds) {
  for (const auto& [bits, largest] :
       {std::pair{32U, Notice{0xffff, 0xff}}, {64U, Notice{0xffffff, UINT32_MAX}}}) {
    const ImmediateFormat format(bits);
    ASSERT_TRUE(format.holds(largest));
    EXPECT_FALSE(format.holds({largest.id + 1, 1}));
    const std::uint64_t immediate = format.encode(254, largest);
    EXPECT_EQ(std::bit_width(immediate), bits);
    EXPECT_EQ(format.segment(immediate), 254U);
    EXPECT_EQ(format.notice(immediate).id, largest.id);
    EXPECT_EQ(format.notice(immediate).value, largest.value);
  }
  EXPECT_FALSE(ImmediateFormat(32).holds({0, 256}));
  EXPECT_FALSE(ImmediateFormat(0).holds({0, 1}));
}

TEST(Copy, LongOverlappingRangesMoveAsWithMemmove) {
  constexpr std::size_t kSize = 700001;
  for (const auto& [to, from] : {std::pair{0, 1000}, {1000, 0}}) {
    Bytes bytes(kSize + 1000);
    for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = std::byte(at % 251);
    Bytes expected = bytes;
    std::memmove(&expected[to], &expected[from], kSize);
    copy_bytes(&bytes[to], &bytes[from], kSize);
    EXPECT_TRUE(bytes == expected);
  }
}

TEST(BiasedLock, ExcludesWhileTheBiasIsGrantedAndRevoked) {
  constexpr int kThreads = 3;
  constexpr int kBursts = 300;
  constexpr int kBurst = 1500;
  BiasedLock lock;
  volatile long counter = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int turn = 0; turn < kBursts * kBurst; ++turn) {
        if (turn % kBurst == 0) std::this_thread::sleep_for(std::chrono::microseconds(20));
        const BiasedLock::Guard guard(lock);
        counter = counter + 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(counter, long(kThreads) * kBursts * kBurst);
}

TEST(ReadSection, HoldsBackWhoeverWaitsForReaders) {
  std::atomic<bool> waited = false;
  std::jthread writer;
  {
    const ReadSection section;
    writer = std::jthread([&] {
      wait_for_readers();
      waited = true;
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_FALSE(waited);
  }
  writer.join();
  EXPECT_TRUE(waited);
}

// The waiting thread is held up whenever this one is between two sections, so it never sees that.
template <typename Section, typename... Arguments>
void expect_no_starvation_by(Arguments&... arguments) {
  static std::atomic<bool> must_hold;
  static std::atomic<bool> is_held;
  std::signal(SIGUSR1, [](int) {
    for (is_held = true; must_hold;) ::sched_yield();
    is_held = false;
  });
  std::optional<Section> section(std::in_place, arguments...);
  std::atomic<bool> waited = false;
  std::jthread writer([&](const std::stop_token& stop) {
    wait_for_readers();
    for (waited = true; !stop.stop_requested();) ::sched_yield();
  });
  const Deadline deadline(std::chrono::seconds(20));
  while (!waited && !deadline.passed()) {
    must_hold = true;
    ::pthread_kill(writer.native_handle(), SIGUSR1);
    spin_until([] { return is_held.load(); });
    section.emplace(arguments...);
    must_hold = false;
    spin_until([] { return !is_held; });
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(waited);
  section.reset();
}

TEST(ReadSection, OneAfterAnotherStarvesNobody) { expect_no_starvation_by<ReadSection>(); }

TEST(BiasedLock, TakenAgainAndAgainStarvesNobody) {
  BiasedLock lock;
  expect_no_starvation_by<BiasedLock::Guard>(lock);
}

}  // namespace
}  // namespace gasket
