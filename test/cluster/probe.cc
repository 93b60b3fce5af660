// probe SCENARIO [ARGUMENT]: the GASPI program that the tests of launching start.
#include <GASPI_Ext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/base/text.h"

namespace gasket::test {
namespace {

constexpr gaspi_size_t kSegmentSize = 4096;

gaspi_rank_t me = 0;
gaspi_rank_t ranks = 0;

void tell(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "probe: rank %d: %s failed\n", me, what);
  std::exit(3);
}
#define MUST(call) require((call) == GASPI_SUCCESS, #call)

void wait_until(const std::function<bool()>& holds) {
  while (!holds()) ::usleep(2000);
}

void wait_for_file(const std::string& path) {
  wait_until([&] { return ::access(path.c_str(), F_OK) == 0; });
}

void join_job(gaspi_timeout_t timeout = GASPI_BLOCK) {
  gaspi_return_t init = GASPI_TIMEOUT;
  wait_until([&] { return (init = gaspi_proc_init(timeout)) != GASPI_TIMEOUT; });
  MUST(init);
  MUST(gaspi_proc_rank(&me));
  MUST(gaspi_proc_num(&ranks));
  MUST(gaspi_segment_create(0, kSegmentSize, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
}

void leave_job() {
  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  MUST(gaspi_proc_term(GASPI_BLOCK));
}

// Each rank's share goes to its neighbour first, and then into a reduction.
void print_sum(unsigned factor) {
  MUST(gaspi_notify(0, (me + 1) % ranks, 0, factor * (me + 1), 0, GASPI_BLOCK));
  MUST(gaspi_wait(0, GASPI_BLOCK));
  gaspi_notification_id_t id = 0;
  gaspi_notification_t share = 0;
  MUST(gaspi_notify_waitsome(0, 0, 1, &id, GASPI_BLOCK));
  MUST(gaspi_notify_reset(0, id, &share));
  unsigned sum = 0;
  MUST(gaspi_allreduce(&share, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_UINT, GASPI_GROUP_ALL,
                       GASPI_BLOCK));
  tell(text("rank {} of {} has sum {}", me, ranks, sum));
}

std::vector<gaspi_rank_t> ranks_in_state(gaspi_state_t wanted) {
  std::vector<gaspi_state_t> states(ranks);
  MUST(gaspi_state_vec_get(states.data()));
  std::vector<gaspi_rank_t> found;
  for (gaspi_rank_t rank = 0; rank < ranks; ++rank) {
    if (states[rank] == wanted) found.push_back(rank);
  }
  return found;
}

gaspi_group_t commit_group(const std::vector<gaspi_rank_t>& members) {
  gaspi_group_t group = 0;
  MUST(gaspi_group_create(&group));
  for (const gaspi_rank_t rank : members) MUST(gaspi_group_add(group, rank));
  MUST(gaspi_group_commit(group, GASPI_BLOCK));
  return group;
}

void await_a_death() {
  wait_until([] { return !ranks_in_state(GASPI_STATE_CORRUPT).empty(); });
}

void sum(const std::string& factor) {
  join_job();
  print_sum(factor.empty() ? 1 : std::stoi(factor));
  leave_job();
}

void sum_twice(const std::string&) {
  sum("1");
  join_job(GASPI_TEST);
  print_sum(2);
  leave_job();
}

// A signal that the program blocks must stay pending, and not end up in a library's thread. The
// return from main stands for gaspi_proc_term.
void await_signal(const std::string&) {
  join_job();
  sigset_t awaited;
  ::sigemptyset(&awaited);
  ::sigaddset(&awaited, SIGUSR1);
  ::pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  ::kill(::getpid(), SIGUSR1);
  require(::sigwaitinfo(&awaited, nullptr) == SIGUSR1, "the wait for a signal");
  print_sum(1);
}

void run_child(const std::string& command) {
  join_job();
  if (me == 0) require(std::system(command.c_str()) == 0, "the child");
  print_sum(1);
  leave_job();
  if (me == 0) require(std::system(command.c_str()) == 0, "the child after term");
}

// Meets every rank before and after the test has done its worst.
void hold(const std::string& go) {
  join_job();
  const auto greet_all = [] {
    for (gaspi_rank_t rank = 0; rank < ranks; ++rank) MUST(gaspi_proc_ping(rank, GASPI_BLOCK));
    MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  };
  greet_all();
  tell("ready");
  wait_for_file(go);
  greet_all();
  MUST(gaspi_segment_create(1, kSegmentSize, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  print_sum(1);
  require(ranks_in_state(GASPI_STATE_CORRUPT).empty(), "the check that all are healthy");
  leave_job();
}

// Rank 1 vanishes with status 0. The others "watch" for that and work on, or "ignore" it.
void lose_rank_1(const std::string& reaction) {
  join_job();
  if (me == 0) MUST(gaspi_notify(0, 1, 0, 1, 0, GASPI_BLOCK));
  gaspi_notification_id_t id = 0;
  if (me == 1 || reaction == "ignore") MUST(gaspi_notify_waitsome(0, 0, 1, &id, GASPI_BLOCK));
  if (me == 1) ::_exit(0);
  await_a_death();
  wait_for_file(reaction);
  tell("survived");
  MUST(gaspi_proc_term(GASPI_BLOCK));
}

void crash_rank_1(const std::string&) {
  join_job();
  if (me == 1) std::raise(SIGKILL);
  await_a_death();
}

void kill_rank_1(const std::string&) {
  std::signal(SIGINT, [](int) { [[maybe_unused]] const auto count = ::write(1, "stubborn\n", 9); });
  join_job();
  if (me == 0) MUST(gaspi_proc_kill(1, GASPI_BLOCK));
  await_a_death();
  tell("survived");
  MUST(gaspi_proc_term(GASPI_BLOCK));
}

// The last rank is lost once all are ready. Each other rank meanwhile waits for it in its own way.
void outlive_last_rank(const std::string& lost) {
  join_job();
  const gaspi_rank_t victim = ranks - 1;
  const gaspi_group_t pair = me == 0 || me == victim ? commit_group({0, victim}) : 0;
  gaspi_atomic_value_t old = 0;
  const auto until_failure = [](const std::function<gaspi_return_t()>& call) {
    gaspi_return_t result = GASPI_SUCCESS;
    wait_until([&] { return (result = call()) != GASPI_SUCCESS; });
    return result;
  };
  const auto read_and_wait = [&] {
    MUST(gaspi_read(0, 0, victim, 0, 0, 8, 0, GASPI_BLOCK));
    return gaspi_wait(0, GASPI_BLOCK);
  };
  const auto add = [&] { return gaspi_atomic_fetch_add(0, 8, victim, 1, &old, GASPI_BLOCK); };
  const std::vector<std::pair<const char*, std::function<gaspi_return_t()>>> activities = {
      {"segment",
       [&] {
         return gaspi_segment_create(1, kSegmentSize, pair, GASPI_BLOCK, GASPI_MEM_INITIALIZED);
       }},
      {"barrier", [] { return gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK); }},
      {"wait", [&] { return until_failure(read_and_wait); }},
      {"atomic", [&] { return until_failure(add); }},
      {"passive", [&] { return gaspi_passive_send(0, 0, victim, 8, GASPI_BLOCK); }},
  };
  require(ranks == activities.size() + 1, "the check of the job's size");
  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  tell("ready");
  if (me == victim) {
    wait_for_file(lost);
  } else {
    const auto& [name, activity] = activities[me];
    const gaspi_return_t result = activity();
    await_a_death();
    tell(text("{} gave {}, dead is {}", name, int(result),
              ranks_in_state(GASPI_STATE_CORRUPT).at(0)));
    const gaspi_group_t survivors = commit_group({0, 1, 2, 3, 4});
    MUST(gaspi_segment_create(2, kSegmentSize, survivors, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
    MUST(gaspi_barrier(survivors, GASPI_BLOCK));
    tell("regrouped");
  }
  gaspi_proc_term(GASPI_BLOCK);
}

void print(const std::string& mode) {
  gaspi_printf("before %s\n", "init");
  gaspi_config_t config;
  MUST(gaspi_config_get(&config));
  config.logger = mode != "muted";
  MUST(gaspi_config_set(config));
  join_job();
  gaspi_printf("%d%% to the first\n", 100);
  gaspi_printf_to(ranks - 1, "to the last\n");
  if (mode == "long" && me == 0) gaspi_printf("%100000s\n", "end");
  if (mode == "mask") gaspi_print_affinity_mask();
  leave_job();
}

}  // namespace
}  // namespace gasket::test

int main(int count, char** words) {
  using namespace gasket::test;
  const std::map<std::string, void (*)(const std::string&)> scenarios = {
      {"sum", sum},          {"twice", sum_twice},    {"signal", await_signal},
      {"child", run_child},  {"hold", hold},          {"lose", lose_rank_1},
      {"kill", kill_rank_1}, {"crash", crash_rank_1}, {"outlive", outlive_last_rank},
      {"print", print},
  };
  const auto scenario = scenarios.find(count > 1 ? words[1] : "");
  require(scenario != scenarios.end(), "the choice of a scenario");
  scenario->second(count > 2 ? words[2] : "");
}
