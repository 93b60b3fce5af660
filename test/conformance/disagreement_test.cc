// Members of a group that make different collective calls.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <deque>
#include <fstream>
#include <latch>
#include <thread>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/text.h"
#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

using Words = std::vector<std::string>;
using Data = std::vector<std::byte>;

// One member's call, on a group of all ranks.
struct Collective {
  // Must fail, or else set `is_right` if the member has the data that it asked for.
  std::function<gaspi_return_t(
      gaspi_group_t, const std::function<gaspi_return_t(const TimedCall&)>&, bool& is_right)>
      make;
  Words words;  // for the log
};

// A call that needs every member's data, so that it cannot be right.
template <typename Call>
Collective needing_all(std::size_t bytes, Words words, Call call) {
  return {[=](gaspi_group_t group, const auto& finish, bool&) {
            Data send(bytes + 1);
            Data receive(bytes + 1);
            return finish([&](gaspi_timeout_t timeout) {
              return call(send.data(), receive.data(), group, timeout);
            });
          },
          std::move(words)};
}

Data data_of(gaspi_rank_t sender, std::size_t size, std::size_t round = 0) {
  Data data(size);
  generate(data, {mix({sender, size, round})});
  return data;
}

Words words_of_reduction(const char* name, std::size_t count, gaspi_operation_t operation,
                         gaspi_datatype_t type) {
  constexpr const char* kOperations[] = {"MIN", "MAX", "SUM"};
  constexpr const char* kTypes[] = {"INT", "UINT", "FLOAT", "DOUBLE", "LONG", "ULONG"};
  return {name, text(" {} ", count), kOperations[operation], kTypes[type]};
}

Collective allreduce(gaspi_number_t count, gaspi_operation_t operation = GASPI_OP_SUM,
                     gaspi_datatype_t type = GASPI_TYPE_DOUBLE) {
  return needing_all(8UL * count, words_of_reduction("gaspi_allreduce", count, operation, type),
                     [=](void* send, void* receive, auto... rest) {
                       return gaspi_allreduce(send, receive, count, operation, type, rest...);
                     });
}

Collective extended_allreduce(std::size_t count, gaspi_operation_t operation = GASPI_OP_SUM,
                              gaspi_datatype_t type = GASPI_TYPE_DOUBLE) {
  return needing_all(8 * count, words_of_reduction("gaspix_allreduce", count, operation, type),
                     [=](void* send, void* receive, auto... rest) {
                       return gaspix_allreduce(send, receive, count, operation, type, rest...);
                     });
}

Collective user_allreduce(gaspi_number_t count, gaspi_size_t element_size) {
  const gaspi_reduce_operation_t nothing = [](auto...) { return GASPI_SUCCESS; };
  const std::size_t bytes = count * element_size;
  return needing_all(bytes, {"gaspi_allreduce_user", text(" {}", bytes), text(" {}", element_size)},
                     [=](void* send, void* receive, auto... rest) {
                       return gaspi_allreduce_user(send, receive, count, element_size, nothing,
                                                   nullptr, rest...);
                     });
}

Collective allgather(std::size_t size) {
  return needing_all(size * rank_count(), {"gaspix_allgather", text(" {} ", size)},
                     [=](void* send, void* receive, auto... rest) {
                       return gaspix_allgather(send, receive, size, rest...);
                     });
}

// Blocks of 8 bytes, but for one of 16.
Collective allgatherv(gaspi_rank_t larger) {
  std::vector<gaspi_size_t> sizes(rank_count(), 8);
  std::vector<gaspi_offset_t> offsets;
  sizes[larger] = 16;
  for (const gaspi_rank_t rank : all_ranks()) offsets.push_back(16UL * rank);
  return needing_all(
      16UL * rank_count(), {"gaspix_allgatherv"}, [=](void* send, void* receive, auto... rest) {
        return gaspix_allgatherv(send, receive, sizes.data(), offsets.data(), rest...);
      });
}

Collective alltoall(std::size_t size) {
  return needing_all(size * rank_count(), {"gaspix_alltoall", text(" {} ", size)},
                     [=](void* send, void* receive, auto... rest) {
                       return gaspix_alltoall(send, receive, size, rest...);
                     });
}

// Sends blocks of `size` bytes, and expects `from_next` from the next rank.
Collective alltoallv(std::size_t size, std::size_t from_next) {
  const auto make = [=](gaspi_group_t group, const auto& finish, bool& is_right) {
    const Data send = data_of(my_rank(), size);
    const std::vector<gaspi_size_t> send_sizes(rank_count(), size);
    const std::vector<gaspi_offset_t> send_offsets(rank_count(), 0);
    std::vector<gaspi_size_t> sizes = send_sizes;
    std::vector<gaspi_offset_t> offsets;
    sizes[next_rank()] = from_next;
    Data expected;
    for (const gaspi_rank_t rank : all_ranks()) {
      offsets.push_back(expected.size());
      std::ranges::copy(data_of(rank, sizes[rank]), std::back_inserter(expected));
    }
    Data receive(expected.size());
    const gaspi_return_t result = finish([&](gaspi_timeout_t timeout) {
      return gaspix_alltoallv(send.data(), send_sizes.data(), send_offsets.data(), receive.data(),
                              sizes.data(), offsets.data(), group, timeout);
    });
    is_right = from_next == size && receive == expected;
    return result;
  };
  return {make, {"gaspix_alltoallv", text(" {}", from_next)}};
}

Collective broadcast(std::size_t size, gaspi_rank_t root = 0, std::size_t round = 0) {
  const auto make = [=](gaspi_group_t group, const auto& finish, bool& is_right) {
    Data buffer = data_of(my_rank(), size, round);
    const gaspi_return_t result = finish([&](gaspi_timeout_t timeout) {
      return gaspix_broadcast(buffer.data(), size, root, group, timeout);
    });
    is_right = buffer == data_of(root, size, round);
    return result;
  };
  return {make, {"gaspix_broadcast", text(" {} ", size), text("rank {}", root)}};
}

Collective create_cart() {
  return needing_all(
      0, {"gaspix_cart_create"}, [](void*, void*, gaspi_group_t group, gaspi_timeout_t timeout) {
        const int extent = rank_count();
        gaspix_cart_t cart = 0;
        return gaspix_cart_create(group, 1, &extent, nullptr, nullptr, &cart, timeout);
      });
}

Collective meet() {
  return needing_all(0, {"gaspi_barrier"},
                     [](void*, void*, auto... rest) { return gaspi_barrier(rest...); });
}

Collective create_segment(gaspi_segment_id_t id) {
  return needing_all(0, {"gaspi_segment_create"},
                     [=](void*, void*, gaspi_group_t group, gaspi_timeout_t timeout) {
                       return gaspi_segment_create(id, 8, group, timeout, GASPI_ALLOC_DEFAULT);
                     });
}

Collective correct_sum() {
  const auto make = [](gaspi_group_t group, const auto& finish, bool& is_right) {
    long value = 3;
    const gaspi_return_t result = finish([&](gaspi_timeout_t timeout) {
      return gaspix_allreduce(&value, &value, 1, GASPI_OP_SUM, GASPI_TYPE_LONG, group, timeout);
    });
    is_right = value == 3L * rank_count();
    return result;
  };
  return {make, {}};
}

// Takes the place of stderr while it lives, and then passes on what is not about a disagreement.
class CapturedLog {
 public:
  CapturedLog() { require(::dup2(file_.get(), STDERR_FILENO) >= 0, "stderr can be redirected"); }
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog() {
    ::dup2(original_.get(), STDERR_FILENO);
    for (const std::string& line : lines()) {
      if (!line.contains("disagree")) std::fprintf(stderr, "%s\n", line.c_str());
    }
  }

  Words lines() const {
    std::ifstream stream(text("/proc/self/fd/{}", file_.get()));
    Words lines;
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
  }

 private:
  FileDescriptor original_{::dup(STDERR_FILENO)};
  FileDescriptor file_{::memfd_create("log", MFD_CLOEXEC)};
};

gaspi_return_t block_until_done(const TimedCall& call) { return call(GASPI_BLOCK); }

gaspi_return_t testing_until_done(const TimedCall& call) {
  gaspi_return_t result = GASPI_TIMEOUT;
  while ((result = call(GASPI_TEST)) == GASPI_TIMEOUT) sleep_milliseconds(5);
  return result;
}

// One rank makes the call `odd`, and all others `usual`. Then they make correct calls.
struct Trial {
  void run(gaspi_group_t group, gaspi_return_t (*finish)(const TimedCall&)) {
    const gaspi_rank_t last = rank_count() - 1;
    for (const Collective& call : {my_rank() == odd_rank ? odd : usual, broadcast(8, 0, 1),
                                   broadcast(8, last, 2), correct_sum()}) {
      bool is_right = false;
      const gaspi_return_t result = call.make(group, finish, is_right);
      if (result != GASPI_ERROR && (result != GASPI_SUCCESS || !is_right)) return;
      ++good_calls;
    }
    passed = true;
  }

  bool is_named_in(const std::string& line) const {
    const auto has = [&](const std::string& word) { return line.contains(word); };
    return has(text("rank {} ", odd_rank)) && std::ranges::all_of(usual.words, has) &&
           std::ranges::all_of(odd.words, has);
  }

  std::string name() const {
    return text("({}) against ({}) on rank {}", join(usual.words, ","), join(odd.words, ","),
                odd_rank);
  }

  Collective usual;
  Collective odd;
  gaspi_rank_t odd_rank;
  std::atomic<unsigned> good_calls = 0;
  std::atomic<bool> passed = false;
};

// Failing takes a while, so the trials run side by side, each with a thread and a group of its own.
void check_disagreements(const std::vector<std::pair<Collective, Collective>>& calls,
                         gaspi_return_t (*finish)(const TimedCall&) = block_until_done) {
  constexpr std::chrono::seconds kLimit(120);
  std::deque<Trial> trials;
  std::deque<Group> groups;
  for (const auto& [usual, odd] : calls) {
    for (const gaspi_rank_t odd_rank : {0, rank_count() - 1}) {
      trials.emplace_back(usual, odd, odd_rank);
      groups.emplace_back(all_ranks(), Group::uncommitted);
    }
  }
  const Group bystander(all_ranks());

  std::atomic<std::size_t> committed = 0;
  std::atomic<std::size_t> ended = 0;
  std::latch start(1);
  std::vector<std::jthread> threads;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    threads.emplace_back([&, index] {
      ok(gaspi_group_commit(groups[index], GASPI_BLOCK));
      ++committed;
      start.wait();
      trials[index].run(groups[index], finish);
      ++ended;
    });
    sleep_until([&] { return committed > index; });
  }
  Words lines;
  {
    const CapturedLog log;
    barrier();
    start.count_down();
    const auto limit = std::chrono::steady_clock::now() + kLimit;
    while (ended < trials.size() && std::chrono::steady_clock::now() < limit) sleep_milliseconds(5);
    // Another member's message may still show this rank a disagreement.
    if (std::ranges::all_of(trials, [](const Trial& trial) { return trial.passed.load(); }))
      barrier();
    lines = log.lines();
  }

  Words faults;
  for (const Trial& trial : trials) {
    if (!trial.passed) faults.push_back(text("call {} of {}", trial.good_calls + 1, trial.name()));
  }
  EXPECT_TRUE(faults.empty()) << "hangs or gives wrong data:\n" << join(faults, "\n");
  for (const Trial& trial : trials) {
    const auto names_it = [&](const std::string& line) { return trial.is_named_in(line); };
    EXPECT_GT(sum_over(bystander, std::ranges::count_if(lines, names_it)), 0U)
        << "no rank's log names " << trial.name() << "\n"
        << join(lines, "\n");
  }
}

TEST(Disagreement, InAStandardReductionFailsEveryMember) {
  NEEDS_RANKS(2);
  check_disagreements({
      {allreduce(5), allreduce(3)},
      {allreduce(1), allreduce(10)},
      {allreduce(255), allreduce(254)},
      {allreduce(1), allreduce(1, GASPI_OP_MAX)},
      {allreduce(20), allreduce(20, GASPI_OP_SUM, GASPI_TYPE_LONG)},
      {allreduce(1), allreduce(2, GASPI_OP_SUM, GASPI_TYPE_FLOAT)},
      {allreduce(4), user_allreduce(4, 8)},
      {user_allreduce(4, 8), user_allreduce(2, 16)},
      {user_allreduce(1, 3), user_allreduce(1, 5)},
  });
}

TEST(Disagreement, InAnExtendedReductionFailsEveryMember) {
  NEEDS_RANKS(2);
  check_disagreements({
      {extended_allreduce(5), extended_allreduce(3)},
      {extended_allreduce(128), extended_allreduce(512)},
      {extended_allreduce(0), extended_allreduce(1)},
      {extended_allreduce(300), extended_allreduce(4000)},
      {extended_allreduce(4000), extended_allreduce(4001)},
      {extended_allreduce(2), extended_allreduce(2, GASPI_OP_MIN)},
      {extended_allreduce(4000), extended_allreduce(4000, GASPI_OP_MIN)},
      {extended_allreduce(300), extended_allreduce(300, GASPI_OP_SUM, GASPI_TYPE_ULONG)},
  });
}

// With different roots, an odd first rank leaves nobody to send, and an odd last one only sends.
TEST(Disagreement, InABroadcastGivesNobodyWrongData) {
  NEEDS_RANKS(2);
  const gaspi_rank_t last = rank_count() - 1;
  check_disagreements({
      {broadcast(2 * kMiB), broadcast(kMiB)},
      {broadcast(8), broadcast(2 * kMiB)},
      {broadcast(8), broadcast(0)},
      {broadcast(8), broadcast(8, last)},
      {broadcast(0), broadcast(0, last)},
      {broadcast(kMiB), broadcast(kMiB, last)},
  });
}

TEST(Disagreement, OnTheSizesOfBlocksGivesNobodyWrongData) {
  NEEDS_RANKS(2);
  check_disagreements({
      {allgather(8), allgather(0)},
      {allgather(16), allgather(64 * kKiB)},
      {allgatherv(0), allgatherv(1)},
      {alltoall(8), alltoall(300)},
      {alltoall(0), alltoall(20 * kKiB)},
      {alltoallv(24, 24), alltoallv(24, 0)},
      {alltoallv(20 * kKiB, 20 * kKiB), alltoallv(20 * kKiB, 30 * kKiB)},
  });
}

TEST(Disagreement, OnTheExtendedCollectiveGivesNobodyWrongData) {
  NEEDS_RANKS(2);
  check_disagreements({
      {allgather(8), alltoall(8)},
      {broadcast(8), allgather(8)},
      {broadcast(8), extended_allreduce(1)},
      {extended_allreduce(1), broadcast(8)},
      {extended_allreduce(512), broadcast(4096)},
      {extended_allreduce(1), alltoall(8)},
      {create_cart(), allgather(16)},
  });
}

TEST(Disagreement, IsFoundByCallsThatOnlyTest) {
  NEEDS_RANKS(2);
  check_disagreements({{allreduce(1), allreduce(10)},
                       {extended_allreduce(128), extended_allreduce(512)},
                       {broadcast(8), broadcast(8, rank_count() - 1)}},
                      testing_until_done);
}

TEST(Disagreement, BetweenCallsThatMayOverlapEndsTheDeadlock) {
  NEEDS_RANKS(2);
  check_disagreements({
      {allreduce(1), meet()},
      {allreduce(1), extended_allreduce(1)},
      {meet(), allgather(8)},
  });
}

TEST(Disagreement, WithAMemberThatDeletesTheGroupFailsTheOthers) {
  NEEDS_RANKS(2);
  const std::vector calls = {meet(), allreduce(1), broadcast(8), create_segment(0)};
  for (const unsigned delay : {0, 500}) {
    std::deque<Group> groups;
    while (groups.size() < calls.size()) groups.emplace_back(all_ranks());
    if (my_rank() == 0) {
      sleep_milliseconds(delay);
      continue;
    }
    on_threads(calls.size(), [&](unsigned index) {
      bool is_right = false;
      returns(GASPI_ERROR, calls[index].make(groups[index], block_until_done, is_right));
    });
  }
}

}  // namespace
}  // namespace gasket::test
