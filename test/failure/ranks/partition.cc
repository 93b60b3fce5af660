// Links between hosts fail. Each scenario's argument is a folder, whose files give its cues.
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

bool is_cued(const Arguments& arguments, const char* cue) {
  return std::filesystem::exists(arguments.at(0) + "/" + cue);
}

void report(const char* what) { std::printf("%s %u %d\n", what, my_rank(), ::getpid()); }

void require_expulsion() {
  sleep_until([] { return includes(corrupt_ranks(), my_rank()); });
  gaspi_notification_id_t id = 0;
  returns(GASPI_ERROR, gaspi_notify_waitsome(0, 100, 1, &id, GASPI_BLOCK));
  gaspi_wait(0, GASPI_BLOCK);
  for (const gaspi_rank_t rank : all_ranks_but(my_rank())) {
    ok(gaspi_write_notify(0, 0, rank, 0, 0, 8, 100, 1, 0, GASPI_BLOCK));
    returns(GASPI_ERROR, gaspi_wait(0, GASPI_BLOCK));
  }
  const Group alone({my_rank()}, Group::uncommitted);
  returns(GASPI_ERROR, gaspi_group_commit(alone, GASPI_BLOCK));
  report("expelled");
}

// Ranks 0 and 2 stream writes to rank 1, which reads from them, until their host is cut off.
const Scenario late_backlog("late_backlog", [](const Arguments& arguments) {
  constexpr std::size_t kLong = 16 * kMiB;
  join_job();
  make_lasting_segment(0, 2 * kLong, Memory::allocated);
  const auto transfer = [&](std::size_t size) {
    if (my_rank() != 1) return ok(gaspi_write_notify(0, 0, 1, 0, 0, size, 0, 1, 0, GASPI_BLOCK));
    for (const gaspi_rank_t rank : {0, 2})
      ok(gaspi_read(0, kLong, rank, 0, 0, size, 0, GASPI_BLOCK));
  };
  for (int round = 0; corrupt_ranks().empty(); ++round) {
    for (const std::size_t size : {kLong, kKiB, kLong, kKiB}) transfer(size);
    gaspi_wait(0, GASPI_BLOCK);
    if (round == 1) report("streaming");
  }
  if (my_rank() == 1) {
    sleep_until([] { return corrupt_ranks() == all_ranks_but(1); });
    generate({address_of(0), 2 * kLong}, {7});
    ok(gaspi_notify_reset(0, 0, nullptr));
    report("restored");
    sleep_until([&] { return is_cued(arguments, "verify"); });
    require(!any_notification_set(0), "no dead rank has notified");
    require_pattern(address_of(0), 2 * kLong, {7});
  } else {
    report("resumed");
    sleep_until([&] { return is_cued(arguments, "verify"); });
    require_expulsion();
  }
  leave_job();
});

// Three ranks on three hosts, of which two lose each other. All recover as the manual says.
const Scenario cut_pair("cut_pair", [](const Arguments& arguments) {
  join_job();
  make_lasting_segment(0, 8, Memory::allocated);
  for (const gaspi_rank_t rank : all_ranks()) ok(gaspi_proc_ping(rank, GASPI_BLOCK));
  barrier();
  report("ready");
  sleep_until([] { return !corrupt_ranks().empty(); });
  const Ranks healthy = all_ranks_but(corrupt_ranks().front());
  if (gaspi_group_commit(Group(healthy, Group::uncommitted), GASPI_BLOCK) == GASPI_SUCCESS) {
    work_with(healthy);
    sleep_until([&] { return is_cued(arguments, "verify"); });
    require(!any_notification_set(0), "the expelled rank has notified nobody");
  } else {
    require_expulsion();
  }
  leave_job();
});

// Through an outage, ranks 0 and 1 keep the control channel busy, ranks 2 and 3 are idle, and
// ranks 0 and 3 begin to talk.
const Scenario outage("outage", [](const Arguments& arguments) {
  join_job();
  ok(gaspi_segment_create(0, 8, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  report("ready");
  while (!is_cued(arguments, "cut")) {
    if (my_rank() < 2) ok(gaspi_proc_ping(1 - my_rank(), GASPI_BLOCK));
    sleep_milliseconds(1);
  }
  if (my_rank() % 3 == 0) {
    notify(0, 3 - my_rank(), 0);
    take(0, 0);
    wait_for_queue();
  }
  barrier();
  sleep_until([&] { return is_cued(arguments, "verify"); });
  work_with(all_ranks());
  leave_job();
});

// Two ranks whose link is cut, and which begin to talk only when it has long been silent.
const Scenario late_question("late_question", [](const Arguments& arguments) {
  join_job();
  ok(gaspi_proc_ping(next_rank(), GASPI_BLOCK));
  barrier();
  report("ready");
  sleep_until([&] { return is_cued(arguments, "ask"); });
  returns(GASPI_ERROR, gaspi_proc_ping(next_rank(), GASPI_BLOCK));
  require(corrupt_ranks() == Ranks{next_rank()}, "the silent rank is corrupt");
  report("noticed");
  leave_job();
});

}  // namespace
}  // namespace gasket::test
