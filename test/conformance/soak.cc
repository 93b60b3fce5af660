// gaspi_run -n N soak [SECONDS [SEED]]
//
// Random, checked traffic from several threads, on groups, segments and queues that are made and
// deleted all the time. What a rank holds of the system must not grow.
#include <GASPIX.h>
#include <GASPI_Ext.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "runtime/base/mapping.h"
#include "runtime/base/text.h"
#include "test/conformance/harness/random_walk.h"
#include "test/conformance/harness/reduction.h"
#include "test/conformance/harness/segment.h"
#include "test/failure/adapter.h"
#include "test/softroce/counters.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

constexpr unsigned kSoakThreads = 3;
constexpr gaspi_segment_id_t kPostOffice = kSoakThreads * WalkPlan::kSegments;
constexpr unsigned kSecondsForARound = 300;

struct Holding {
  std::string name;
  std::size_t amount;
  std::size_t allowance;  // for pools that grow to their peak, and pages that are touched late
};
using Holdings = std::vector<Holding>;

Holdings holdings_now() {
  const std::filesystem::directory_iterator descriptors("/proc/self/fd");
  Holdings holdings = {{"descriptors", std::size_t(std::distance(descriptors, {})), 0},
                       {"connections", read_counter("transport_connections"), 0}};
  if (value_of(gaspi_proc_local_rank) == 0) {
    for (const auto& [kind, count] : adapter_objects()) holdings.push_back({kind, count, 0});
  }
  std::vector<std::string> mappings = split(read_file("/proc/self/maps"), '\n');
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  // The rest of the memory is mostly the sanitizer's.
  std::erase_if(mappings, [](const std::string& line) { return !line.contains("memfd:"); });
#else
  ::malloc_trim(0);
#if __GLIBC_PREREQ(2, 33)
  const auto heap = ::mallinfo2();
#else
  const auto heap = ::mallinfo();
#endif
  const std::size_t pages = std::stoul(split(read_file("/proc/self/statm"), ' ').at(1));
  holdings.push_back({"KiB of heap", std::size_t(heap.uordblks + heap.hblkhd) / kKiB, kKiB});
  holdings.push_back({"KiB resident", pages * page_size() / kKiB, 32 * kKiB});
#endif
  holdings.push_back({"mappings", mappings.size(), 16});
  return holdings;
}

// Peers let go of a deleted segment when they hear of it, which a ping's answer is behind.
Holdings settled_holdings() {
  barrier();
  for (const gaspi_rank_t rank : all_ranks()) ok(gaspi_proc_ping(rank, GASPI_BLOCK));
  Holdings holdings = holdings_now();
  barrier();
  return holdings;
}

// A deleted group's window, and a segment whose peers were slow to answer, are freed a little
// later. Counted at the start, they would hide a leak.
Holdings least_holdings() {
  constexpr int kLooks = 5;
  Holdings least = settled_holdings();
  for (int look = 1; look < kLooks; ++look) {
    sleep_milliseconds(100);
    const Holdings now = settled_holdings();
    for (std::size_t index = 0; index < least.size(); ++index) {
      least[index].amount = std::min(least[index].amount, now.at(index).amount);
    }
  }
  return least;
}

std::string changes(const Holdings& first, const Holdings& last, bool only_leaks) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const auto& [name, amount, allowance] = first[index];
    if (only_leaks && last.at(index).amount <= amount + allowance) continue;
    lines.push_back(text("{} to {} {}", amount, last.at(index).amount, name));
  }
  return join(lines, ", ");
}

// `shared` gives every member the same numbers.
void run_collectives(gaspi_group_t group, Random& shared) {
  const std::size_t count = 1 + shared.size_up_to(value_of(gaspi_allreduce_elem_max) - 1);
  const Reduction sums(GASPI_OP_SUM, GASPI_TYPE_LONG, count, group);
  ok(gaspi_allreduce(sums.input.data(), sums.output.data(), count, GASPI_OP_SUM, GASPI_TYPE_LONG,
                     group, GASPI_BLOCK));
  sums.output.verify();

  const Ranks members = members_of(group);
  const gaspi_rank_t root = members[shared.below(members.size())];
  const Pattern news{shared.next()};
  Buffer buffer(1 + shared.size_up_to(scaled(256 * kKiB)), my_rank() == root ? news : Pattern{0});
  buffer.expect(0, buffer.size(), news);
  ok(gaspix_broadcast(buffer.data(), buffer.size(), root, group, GASPI_BLOCK));
  buffer.verify();
}

// Each rank sends one to the next.
void pass_letters(Random shared) {
  const std::size_t size = 1 + shared.size_up_to(value_of(gaspi_passive_transfer_size_max) - 1);
  Segment office(kPostOffice, 2 * size, {.round = shared.next()});
  on_threads(2, [&](unsigned thread) {
    if (thread == 0) return ok(gaspi_passive_send(office, 0, next_rank(), size, GASPI_BLOCK));
    gaspi_rank_t sender = 0;
    ok(gaspi_passive_receive(office, size, &sender, size, GASPI_BLOCK));
    require(sender == previous_rank(), "the letter names its sender");
  });
  office.expect(size, size, office.pattern_of(previous_rank()));
  office.verify();
}

// Connections are made at first use. So everybody first talks to everybody, in each way.
void connect_everything() {
  const std::array<Queue, kSoakThreads> queues;
  for (const Memory memory : kMemories) {
    const Segment segment(0, 16 + 8 * rank_count(), {memory});
    for (const gaspi_rank_t rank : all_ranks()) {
      gaspi_atomic_value_t old = 0;
      ok(gaspi_atomic_fetch_add(segment, 0, rank, 0, &old, GASPI_BLOCK));
      for (const Queue& queue : queues) {
        ok(gaspi_write_notify(segment, 8, rank, segment, 16 + 8 * my_rank(), 8, 0, 1, queue,
                              GASPI_BLOCK));
        wait_for_queue(queue);
      }
    }
  }
}

void soak_round(std::uint64_t seed, bool warming_up) {
  ::alarm(kSecondsForARound);
  Random shared(seed);
  std::optional<Group> groups[kSoakThreads];
  for (auto& group : groups) {
    Ranks members = all_ranks();
    if (!warming_up) std::erase_if(members, [&](int) { return shared.below(4) == 0; });
    if (includes(members, my_rank())) group.emplace(members);
  }
  const std::array<Queue, kSoakThreads> queues;
  on_threads(kSoakThreads + 1, [&](unsigned thread) {
    if (thread == kSoakThreads) return pass_letters(shared);
    if (!groups[thread]) return;
    Random plan(mix({seed, thread}));
    random_walk({.seed = plan.next(),
                 .rounds = 1 + plan.below(3),
                 .steps_per_round = scaled(20 + plan.below(100)),
                 .group = *groups[thread],
                 .queue = queues[warming_up ? thread : plan.below(kSoakThreads)],
                 .first_segment = gaspi_segment_id_t(thread * WalkPlan::kSegments)});
    run_collectives(*groups[thread], plan);
    groups[thread].reset();
  });
}

void soak(std::chrono::seconds duration, std::uint64_t seed) {
  connect_everything();
  std::size_t round = 0;
  while (round < scaled(4)) soak_round(mix({seed, round++}), true);
  const Holdings first = least_holdings();
  const auto end = std::chrono::steady_clock::now() + duration;
  do {
    soak_round(mix({seed, round++}), false);
  } while (sum_over(GASPI_GROUP_ALL, std::chrono::steady_clock::now() < end ? 1 : 0) > 0);

  const Holdings last = least_holdings();
  if (const std::string leaks = changes(first, last, true); !leaks.empty()) {
    fail(text("{} rounds leak: {}", round, leaks));
  }
  std::puts(text("rank {}, {} rounds: {}", my_rank(), round, changes(first, last, false)).c_str());
}

}  // namespace
}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  const std::chrono::seconds duration(number_argument(argc > 1 ? argv[1] : "600"));
  const std::uint64_t seed = number_argument(argc > 2 ? argv[2] : "1");
  ok(gaspi_proc_init(GASPI_BLOCK));
  soak(duration, seed);
  ok(gaspi_proc_term(GASPI_BLOCK));
}
