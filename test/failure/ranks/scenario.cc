#include "test/failure/ranks/scenario.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <map>

#include "runtime/base/text.h"
#include "test/conformance/harness/random_walk.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

auto& scenarios() {
  static std::map<std::string, void (*)(const Arguments&)> by_name;
  return by_name;
}

// Destroyed after an implicit gaspi_proc_term, which is registered later.
std::list<Buffer> lasting_buffers;

}  // namespace

Scenario::Scenario(const char* name, void (*play)(const Arguments&)) { scenarios()[name] = play; }

gaspi_rank_t launched_rank() {
  const char* rank = std::getenv("GASPI_RANK");
  return rank == nullptr ? 0 : number_argument(rank);
}

void join_job(Place place) { ok(gaspi_proc_init(GASPI_BLOCK), place); }
void leave_job(Place place) { ok(gaspi_proc_term(GASPI_BLOCK), place); }

std::byte* lasting_memory(std::size_t size) {
  return lasting_buffers.emplace_back(size, Pattern{0}).data();
}

gaspi_return_t try_lasting_segment(gaspi_segment_id_t id, std::size_t size, std::byte* bound) {
  const gaspi_return_t result =
      bound != nullptr
          ? gaspi_segment_use(id, bound, size, GASPI_GROUP_ALL, GASPI_BLOCK, 0)
          : gaspi_segment_create(id, size, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT);
  if (result == GASPI_SUCCESS) generate({address_of(id), size}, {my_rank()});
  return result;
}

void make_lasting_segment(gaspi_segment_id_t id, std::size_t size, Memory memory) {
  ok(try_lasting_segment(id, size, memory == Memory::bound ? lasting_memory(size) : nullptr));
  barrier();
}

Ranks all_ranks_but(gaspi_rank_t missing) {
  Ranks ranks = all_ranks();
  std::erase(ranks, missing);
  return ranks;
}

pid_t process_of(gaspi_rank_t rank) {
  return sum_over(GASPI_GROUP_ALL, rank == my_rank() ? ::getpid() : 0);
}

Stopped::Stopped(pid_t process) : process_(process) {
  ::kill(process, SIGSTOP);
  for (const auto& task : std::filesystem::directory_iterator(text("/proc/{}/task", process))) {
    sleep_until([&] { return read_file(task.path() / "stat").contains(") T "); });
  }
}

Stopped::~Stopped() { ::kill(process_, SIGCONT); }

void work_a_little() { random_walk({.seed = 1, .rounds = 1, .steps_per_round = scaled(60, 10)}); }

void work_with(const Ranks& members) {
  const Group group(members);
  for (const gaspi_rank_t rank : members) ok(gaspi_proc_ping(rank, GASPI_BLOCK));
  random_walk({.seed = members.back(),
               .rounds = 1,
               .steps_per_round = scaled(60, 10),
               .group = group,
               .first_segment = 100});
  for (const gaspi_rank_t rank : corrupt_ranks()) {
    require(!includes(members, rank), "the members stay healthy");
  }
  barrier(group);
}

void carry_on_without(gaspi_rank_t dead) {
  sleep_until([] { return !corrupt_ranks().empty(); });
  require(corrupt_ranks() == Ranks{dead}, "the dead rank alone is corrupt");
  returns(GASPI_ERROR, gaspi_proc_ping(dead, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_connect(dead, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_segment_register(0, dead, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_passive_send(0, 0, dead, 1, GASPI_BLOCK));
  gaspi_atomic_value_t old = 0;
  returns(GASPI_ERROR, gaspi_atomic_fetch_add(0, 0, dead, 1, &old, GASPI_BLOCK));

  ok(gaspi_write_notify(0, 0, dead, 0, 0, 8, 0, 1, 0, GASPI_BLOCK));
  ok(gaspi_read(0, 0, dead, 0, 0, 8, 0, GASPI_BLOCK));
  ok(gaspi_wait(7, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspix_flush(0, dead, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_wait(0, GASPI_BLOCK));
  require(entries_in(0) == 0, "a failed wait empties its queue");
  wait_for_queue();

  ok(gaspi_notify(0, dead, 0, 1, 0, GASPI_BLOCK));
  ok(gaspi_queue_purge(0, GASPI_BLOCK));
  wait_for_queue();

  gaspi_rank_t sender = 0;
  gaspi_notification_id_t id = 0;
  times_out([&](gaspi_timeout_t limit) { return gaspi_notify_waitsome(0, 9000, 1, &id, limit); });
  times_out([&](gaspi_timeout_t limit) { return gaspi_passive_receive(0, 0, &sender, 8, limit); });

  work_with(all_ranks_but(dead));
}

}  // namespace gasket::test

// scenario NAME ARGUMENTS...
int main(int argc, char** argv) {
  using namespace gasket::test;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  require(argc > 1 && scenarios().contains(argv[1]), "the first argument names a scenario");
  set_activity(argv[1]);
  const int rank = launched_rank();
  std::printf("process %d\n", ::getpid());
  scenarios().at(argv[1])(Arguments(argv + 2, argv + argc));
  std::printf("rank %d passed\n", rank);
}
