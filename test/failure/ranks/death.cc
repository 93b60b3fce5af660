// A rank dies while the others depend on it.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "test/failure/ranks/activities.h"

namespace gasket::test {
namespace {

constexpr gaspi_notification_id_t kReady = 1000;

[[noreturn]] void die(const std::string& manner, const std::string& microseconds) {
  std::this_thread::sleep_for(std::chrono::microseconds(number_argument(microseconds)));
  if (manner == "exit") std::exit(3);
  if (manner == "quit") ::_exit(0);
  if (manner == "stop_and_kill") {
    // Without its service thread the rank leaves transfers and atomics hanging until it is gone.
    const pid_t rank = ::getpid();
    if (::fork() == 0) {
      ::usleep(200'000);
      ::kill(rank, SIGKILL);
      ::_exit(0);
    }
    std::raise(SIGSTOP);
  }
  std::raise(SIGKILL);
  std::abort();
}

// VICTIM MANNER MICROSECONDS busy|idle. An idle victim has the others blocked in their first call.
const Scenario death("death", [](const Arguments& arguments) {
  const gaspi_rank_t victim = number_argument(arguments.at(0));
  join_job();
  {
    Activities activities(victim, rank_count());
    require(activities.prepare(), "segments and groups are made");
    if (my_rank() == victim) {
      for (const gaspi_rank_t rank : all_ranks_but(victim)) take(0, kReady + rank);
      std::jthread work;
      if (arguments.at(3) == "busy")
        work = std::jthread([&] { activities.run_until_all_have_failed(); });
      die(arguments.at(1), arguments.at(2));
    }
    notify(0, victim, kReady + my_rank());
    activities.run_until_all_have_failed();
  }
  carry_on_without(victim);
  leave_job();
});

// SECONDS. Rank 1 dies, and rank 0 lives on for that long after it has found out.
const Scenario outliving("outliving", [](const Arguments& arguments) {
  join_job();
  make_lasting_segment(0, 8, Memory::allocated);
  if (my_rank() == 1) {
    take(0, 0);
    die("kill", "0");
  }
  notify(0, 1, 0);
  sleep_until([] { return !corrupt_ranks().empty(); });
  sleep_milliseconds(1000 * number_argument(arguments.at(0)));
  leave_job();
});

// Two ranks. A handler on rank 1 makes calls that do not communicate, and then exits.
const Scenario exit_in_handler("exit_in_handler", [](const Arguments&) {
  const gaspix_handler_t handler = [](gaspi_rank_t, const void*, gaspi_size_t, void*) {
    require(members_of(GASPI_GROUP_ALL).size() == 2, "a handler may ask about a group");
    ok(gaspix_handler_set(0, nullptr, nullptr));
    std::exit(3);
  };
  join_job();
  ok(gaspix_handler_set(0, handler, nullptr));
  barrier();
  if (my_rank() == 1) sleep_until([] { return false; });
  ok(gaspix_send(1, 0, nullptr, 0, 0));
  sleep_until([] { return !corrupt_ranks().empty(); });
  leave_job();
});

// VICTIM MICROSECONDS busy|idle. An idle victim never calls gaspi_proc_init.
const Scenario death_in_init("death_in_init", [](const Arguments& arguments) {
  const bool busy = arguments.at(2) == "busy";
  if (launched_rank() == number_argument(arguments.at(0))) {
    std::jthread work;
    if (busy) work = std::jthread([] { gaspi_proc_init(GASPI_BLOCK); });
    die("kill", arguments.at(1));
  }
  const gaspi_return_t result = gaspi_proc_init(GASPI_BLOCK);
  if (busy && result == GASPI_SUCCESS) {
    returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
    return leave_job();
  }
  require(result != GASPI_SUCCESS && result != GASPI_TIMEOUT, "gaspi_proc_init fails");
  require(value_of(gaspi_initialized) == 0, "the rank is not in a job");
});

// VICTIM stubborn|meek. The next rank ends the victim, which may ignore its SIGINT.
const Scenario ended_by_a_peer("kill", [](const Arguments& arguments) {
  const gaspi_rank_t victim = number_argument(arguments.at(0));
  if (launched_rank() == victim && arguments.at(1) == "stubborn") {
    std::signal(SIGINT, [](int) {
      constexpr std::string_view kLine = "interrupted\n";
      if (::write(STDOUT_FILENO, kLine.data(), kLine.size()) < 0) ::_exit(1);
    });
  }
  join_job();
  make_lasting_segment(0, kKiB, Memory::allocated);
  const gaspi_rank_t killer = (victim + 1) % rank_count();
  notify(0, killer, kReady + my_rank());
  if (my_rank() == victim) {
    take(0, 0);
    fail("the victim woke up");
  }
  if (my_rank() == killer) {
    for (const gaspi_rank_t rank : all_ranks()) take(0, kReady + rank);
    test_until_done([&](gaspi_timeout_t timeout) { return gaspi_proc_kill(victim, timeout); });
    require(corrupt_ranks() == Ranks{victim}, "the victim is gone when the call returns");
  }
  carry_on_without(victim);
  leave_job();
});

}  // namespace
}  // namespace gasket::test
