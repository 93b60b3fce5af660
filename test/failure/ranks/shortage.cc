// A rank lacks descriptors or memory.
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <cstdlib>
#include <utility>

#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

// While it lives, the `starved` rank gets no new descriptor, or no new address space.
class Starvation {
 public:
  Starvation(gaspi_rank_t starved, decltype(RLIMIT_AS) resource) : resource_(resource) {
    ::getrlimit(resource, &former_);
    const rlimit none{0, former_.rlim_max};
    if (my_rank() == starved) ::setrlimit(resource, &none);
  }
  ~Starvation() { ::setrlimit(resource_, &former_); }

 private:
  decltype(RLIMIT_AS) resource_;
  rlimit former_{};
};

void await_corrupt(const Ranks& ranks) {
  sleep_until([&] { return corrupt_ranks() == ranks; });
}

const Scenario huge_segment("huge_segment", [](const Arguments&) {
  struct sysinfo machine{};
  ::sysinfo(&machine);
  const gaspi_size_t size = 2 * (machine.totalram + machine.totalswap) * machine.mem_unit;
  join_job();
  for (const gaspi_size_t huge : {size, ~0UL - 4095, ~0UL}) {
    returns(GASPI_ERR_MEMALLOC, gaspi_segment_alloc(0, huge, GASPI_MEM_UNINITIALIZED));
  }
  const bool greedy = my_rank() == 1;
  const gaspi_return_t result =
      gaspi_segment_create(0, greedy ? size : 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT);
  require(result == GASPI_ERR_MEMALLOC || (!greedy && result == GASPI_ERROR), "it fails on all");
  work_a_little();
  leave_job();
});

// Rank 1 can open no file, first while segments are made and then at its first use of them.
const Scenario no_descriptors("no_descriptors", [](const Arguments&) {
  join_job();
  make_lasting_segment(10, 16, Memory::allocated);
  std::optional<Starvation> starvation(std::in_place, 1, RLIMIT_NOFILE);
  const bool made = gaspi_segment_create(11, 8, GASPI_GROUP_ALL, GASPI_BLOCK,
                                         GASPI_ALLOC_DEFAULT) == GASPI_SUCCESS;
  starvation.reset();
  require(sum_over(GASPI_GROUP_ALL, made) % rank_count() == 0, "all ranks have one outcome");
  if (my_rank() == 1) {
    starvation.emplace(1, RLIMIT_NOFILE);
    ok(gaspi_read(10, 0, 0, 10, 0, 8, 0, GASPI_BLOCK));
    if (gaspi_wait(0, GASPI_BLOCK) == GASPI_SUCCESS) require_pattern(address_of(10), 8, {0});
    starvation.reset();
    ok(gaspi_queue_purge(0, GASPI_BLOCK));
    ok(gaspi_read(10, 0, 0, 10, 0, 16, 0, GASPI_BLOCK));
    wait_for_queue();
    require_pattern(address_of(10), 16, {0});
    notify(10, 0, 0);
  } else {
    take(10, 0);
  }
  work_a_little();
  leave_job();
});

// dials|is_dialled. Four ranks, of which 1 and 3 are no neighbours and so have no connection yet.
// Word goes round the ring, by registering a segment, so rank 3 knows when rank 1 is starved.
const Scenario no_descriptors_for_good("no_descriptors_for_good", [](const Arguments& arguments) {
  const bool dials = arguments.at(0) == "dials";
  join_job();
  ok(gaspi_segment_alloc(0, 8, GASPI_ALLOC_DEFAULT));
  ok(gaspi_proc_ping(next_rank(), GASPI_BLOCK));
  const auto await_word_from = [](gaspi_rank_t rank) {
    gaspi_size_t size = 0;
    sleep_until([&] { return gaspi_segment_size(0, rank, &size) == GASPI_SUCCESS; });
  };
  if (my_rank() != 0) await_word_from(previous_rank());
  const Starvation starvation(1, RLIMIT_NOFILE);
  if (my_rank() != 3) ok(gaspi_segment_register(0, next_rank(), GASPI_BLOCK));
  if (my_rank() == (dials ? 1 : 3))
    returns(GASPI_ERROR, gaspi_proc_ping(4 - my_rank(), GASPI_BLOCK));
  await_corrupt(my_rank() == 1 ? all_ranks_but(1) : Ranks{1});
  if (my_rank() != 1) work_with(all_ranks_but(1));
  leave_job();
});

// Two ranks. Rank 1 needs a new table for the first segment of an id that it hears of.
const Scenario no_memory_to_answer("no_memory_to_answer", [](const Arguments&) {
  join_job();
  make_lasting_segment(0, 8, Memory::allocated);
  notify(0, next_rank(), 0);
  take(0, 0);
  wait_for_queue();
  std::optional<Starvation> starvation(std::in_place, 1, RLIMIT_AS);
  if (my_rank() == 1) {
    notify(0, 0, 1);
  } else {
    take(0, 1);
    ok(gaspi_segment_alloc(1, 8, GASPI_ALLOC_DEFAULT));
    returns(GASPI_ERROR, gaspi_segment_register(1, 1, GASPI_BLOCK));
  }
  await_corrupt({next_rank()});
  starvation.reset();
  leave_job();
});

// Three ranks. Rank 1's heap is full when it comes to a collective.
const Scenario full_heap("full_heap", [](const Arguments&) {
  join_job();
  work_a_little();
  const bool starves = my_rank() == 1;
  std::size_t words[3] = {};
  gaspi_return_t result = GASPI_SUCCESS;
  {
    const Starvation starvation(1, RLIMIT_AS);
    void* hoard = nullptr;
    for (std::size_t size = starves ? 2 * kKiB : 0; size >= sizeof hoard; size -= sizeof hoard) {
      while (void* block = std::malloc(size))
        *static_cast<void**>(block) = std::exchange(hoard, block);
    }
    result =
        gaspix_allgather(&words[my_rank()], words, sizeof *words, GASPI_GROUP_ALL, GASPI_BLOCK);
    while (hoard != nullptr) std::free(std::exchange(hoard, *static_cast<void**>(hoard)));
  }
  returns(starves ? GASPI_ERR_MEMALLOC : GASPI_ERROR, result);
  await_corrupt(starves ? all_ranks_but(1) : Ranks{1});
  if (!starves) work_with(all_ranks_but(1));
  leave_job();
});

const Scenario commit_without_memory("commit_without_memory", [](const Arguments&) {
  join_job();
  work_a_little();
  {
    const Group group(all_ranks(), Group::uncommitted);
    const Starvation starvation(1, RLIMIT_AS);
    returns(my_rank() == 1 ? GASPI_ERR_MEMALLOC : GASPI_ERROR,
            gaspi_group_commit(group, GASPI_BLOCK));
  }
  work_with(all_ranks());
  leave_job();
});

// passive|broadcast|barrier. Two ranks. Rank 1 lacks a descriptor when rank 0 sends it a
// message, which breaks their link. It is mended while neither is in the call.
const Scenario repaired_link("repaired_link", [](const Arguments& arguments) {
  const std::string& kind = arguments.at(0);
  join_job();
  ok(gaspi_segment_create(0, 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
  notify(0, next_rank(), 0);
  take(0, 0);
  wait_for_queue();
  std::size_t word = 0;
  const auto broadcast = [&] {
    return gaspix_broadcast(&word, sizeof word, 0, GASPI_GROUP_ALL, GASPI_BLOCK);
  };
  const auto send = [](gaspi_timeout_t timeout) { return gaspi_passive_send(0, 0, 1, 8, timeout); };
  if (my_rank() == 0) {
    take(0, 1);
    const gaspi_return_t first = kind == "broadcast" ? broadcast() : send(GASPI_TEST);
    take(0, 2);
    if (kind == "passive") returns(GASPI_ERROR, first == GASPI_TIMEOUT ? send(GASPI_BLOCK) : first);
    notify(0, 1, 3);
    take(0, 4);
  } else {
    if (kind == "barrier")
      times_out([](auto limit) { return gaspi_barrier(GASPI_GROUP_ALL, limit); });
    {
      const Starvation starvation(1, RLIMIT_NOFILE);
      notify(0, 0, 1);
      await_corrupt({0});
    }
    ok(gaspi_queue_purge(0, GASPI_BLOCK));
    notify(0, 0, 2);
    take(0, 3);
    if (kind == "broadcast") returns(GASPI_ERROR, broadcast());
    if (kind == "barrier") returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
    notify(0, 0, 4);
  }
  work_with(all_ranks());
  leave_job();
});

}  // namespace
}  // namespace gasket::test
