// A GASPI program for the tests of how jobs end. Rank 1 meets its FATE, and the others show their
// REACTION. What waits for the test waits for the file GO.
//
//   ending_probe FATE REACTION [GO]
//
// It is built twice: only with READS_STATES does it import gaspi_state_vec_get.
#include <GASPI.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using Actions = std::map<std::string, std::function<void()>>;

const char* go = "";

void tell(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

void must(gaspi_return_t result) {
  if (result != GASPI_SUCCESS) std::exit(9);
}

void wait_until(const std::function<bool()>& holds) {
  while (!holds()) ::usleep(5000);
}

void wait_for_go() {
  wait_until([] { return ::access(go, F_OK) == 0; });
}

gaspi_return_t wait_for_notification(gaspi_timeout_t timeout) {
  gaspi_notification_id_t id = 0;
  return gaspi_notify_waitsome(0, 0, 1, &id, timeout);
}

[[noreturn]] void finish(int status) {
  must(gaspi_proc_term(GASPI_BLOCK));
  std::exit(status);
}

const Actions kFates = {
    {"stay", [] { wait_until([] { return false; }); }},
};

#ifdef READS_STATES
bool sees_a_death() {
  gaspi_rank_t ranks = 0;
  must(gaspi_proc_num(&ranks));
  std::vector<gaspi_state_t> states(ranks);
  must(gaspi_state_vec_get(states.data()));
  return std::ranges::count(states, GASPI_STATE_CORRUPT) > 0;
}

void await_a_death() {
  wait_until(sees_a_death);
  tell("noticed");
}
#endif

const Actions kReactions = {
    {"block", [] { must(wait_for_notification(GASPI_BLOCK)); }},
#ifdef READS_STATES
    {"notice", [] { await_a_death(), wait_for_go(); }},
#endif
};

}  // namespace

int main(int count, char** words) {
  if (count < 3) return 2;
  if (count > 3) go = words[3];
  gaspi_rank_t me = 0;
  must(gaspi_proc_init(GASPI_BLOCK));
  must(gaspi_proc_rank(&me));
  must(gaspi_segment_create(0, 64, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  must(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  tell("ready");
  (me == 1 ? kFates.at(words[1]) : kReactions.at(words[2]))();
  tell("done");
  finish(0);
}
