// A GASPI program for the tests of how jobs end. Rank 1 meets its FATE, and rank 0 shows its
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

// Its last line stays in stdio's buffer unless that is written by lines.
void crash() {
  std::puts("last words");
  static int* volatile nowhere = nullptr;
  [&]() __attribute__((no_sanitize("undefined"))) { *nowhere = 1; }();
}

int recurse(const volatile char* caller) {
  const volatile char frame[1024] = {*caller};
  return *caller == 0 ? recurse(frame) + frame[0] : 0;
}

const Actions kFates = {
    {"stay", [] { wait_until([] { return false; }); }},
    {"crash", crash},
    {"crash_into_handler", crash},
    {"overflow", [] { recurse(""); }},
    {"abort", [] { std::abort(); }},
    {"leave", [] { finish(0); }},
    {"leave_with_3", [] { finish(3); }},
};

void poll_until_go() {
  while (::access(go, F_OK) != 0) wait_for_notification(1500);
}

void work_after_term() {
  must(gaspi_proc_term(GASPI_BLOCK));
  wait_for_go();
  tell("done");
  std::exit(0);
}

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

void block_while_a_thread_notices() {
  const std::jthread watcher([] {
    wait_for_go();
    await_a_death();
    gaspi_rank_t me = 0;
    must(gaspi_proc_rank(&me));
    must(gaspi_notify(0, me, 0, 1, 0, GASPI_BLOCK));
  });
  must(wait_for_notification(GASPI_BLOCK));
}
#endif

const Actions kReactions = {
    {"block", [] { must(wait_for_notification(GASPI_BLOCK)); }},
    {"poll", poll_until_go},
    {"work_after_term", work_after_term},
#ifdef READS_STATES
    {"notice", [] { await_a_death(), wait_for_go(); }},
    {"notice_late", [] { poll_until_go(), await_a_death(); }},
    {"notice_in_thread", block_while_a_thread_notices},
#endif
};

}  // namespace

int main(int count, char** words) {
  if (count < 3) return 2;
  if (count > 3) go = words[3];
  if (std::string(words[1]) == "crash_into_handler") std::signal(SIGSEGV, [](int) { ::_exit(5); });
  gaspi_rank_t me = 0;
  must(gaspi_proc_init(GASPI_BLOCK));
  must(gaspi_proc_rank(&me));
  must(gaspi_segment_create(0, 64, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  tell("ready");
  // Rank 1 goes only when rank 0 needs it no more.
  must(me == 1 ? wait_for_notification(GASPI_BLOCK) : gaspi_notify(0, 1, 0, 1, 0, GASPI_BLOCK));
  (me == 1 ? kFates.at(words[1]) : kReactions.at(words[2]))();
  tell("done");
  finish(0);
}
