// A rank that does one of the things that real programs do. It prints "done" if all went well.
// usage: habits NAME
#include <GASPIX.h>
#include <GASPI_Ext.h>
#include <GASPI_Threads.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

extern "C" gaspi_return_t gaspi_statistic_counter_get_f(gaspi_statistic_counter_t, gaspi_number_t,
                                                        float*);
extern "C" gaspi_size_t gaspi_notifications_space_size();

namespace {

gaspi_rank_t my_rank = 0;
gaspi_rank_t ranks = 0;

void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "rank %d failed in line %d\n", my_rank, line);
  std::_Exit(1);
}

void ok(gaspi_return_t result, int line = __builtin_LINE()) {
  if (result != GASPI_SUCCESS) std::fprintf(stderr, "%s\n", gaspi_error_str(result));
  expect(result == GASPI_SUCCESS, line);
}

long* join_job(gaspi_size_t segment_size = 4096) {
  ok(gaspi_proc_init(GASPI_BLOCK));
  ok(gaspi_proc_rank(&my_rank));
  ok(gaspi_proc_num(&ranks));
  ok(gaspi_segment_create(0, segment_size, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
  void* memory = nullptr;
  ok(gaspi_segment_ptr(0, &memory));
  return static_cast<long*>(memory);
}

// Sends the word at `index` to the next word of the right neighbour.
void pass_round(long* words, std::size_t index = 0) {
  static long round = 0;
  words[index] = ++round * 1000 + my_rank;
  ok(gaspi_write_notify(0, index * 8, (my_rank + 1) % ranks, 0, index * 8 + 8, 8, 0, 1, 0,
                        GASPI_BLOCK));
  gaspi_notification_id_t id = 0;
  ok(gaspi_notify_waitsome(0, 0, 1, &id, GASPI_BLOCK));
  ok(gaspi_notify_reset(0, id, nullptr));
  expect(words[index + 1] == round * 1000 + (my_rank + ranks - 1) % ranks);
  ok(gaspi_wait(0, GASPI_BLOCK));
  ok(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
}

void leave_job() { ok(gaspi_proc_term(GASPI_BLOCK)); }

void plain() {
  pass_round(join_job());
  leave_job();
}

void never_term() { pass_round(join_job()); }

// Made before gaspi_proc_init, so it is destroyed after whatever that call leaves for the exit.
struct LateLeaver {
  ~LateLeaver() {
    if (words == nullptr) return;
    pass_round(words);
    leave_job();
    std::puts("destroyed");
  }
  long* words = nullptr;
} late_leaver;

void term_in_static_destructor() { late_leaver.words = join_job(); }

std::thread blocked_receiver(gaspi_return_t* result) {
  static std::atomic<bool> started = false;
  std::thread receiver([result] {
    gaspi_rank_t sender = 0;
    started = true;
    *result = gaspi_passive_receive(0, 64, &sender, 8, GASPI_BLOCK);
  });
  while (!started) std::this_thread::yield();
  ::usleep(50000);  // lets it fall asleep; the outcome must be the same if it has not
  return receiver;
}

void receiver_blocked_at_term() {
  pass_round(join_job());
  gaspi_return_t result = GASPI_SUCCESS;
  std::thread receiver = blocked_receiver(&result);
  leave_job();
  receiver.join();
  expect(result != GASPI_SUCCESS && result != GASPI_TIMEOUT);
}

void receiver_blocked_at_exit() {
  pass_round(join_job());
  static gaspi_return_t result;
  blocked_receiver(&result).detach();
}

void passive_to_self() {
  long* words = join_job();
  gaspi_return_t result = GASPI_ERROR;
  std::thread receiver = blocked_receiver(&result);
  words[0] = 77 + my_rank;
  ok(gaspi_passive_send(0, 0, my_rank, 8, GASPI_BLOCK));
  receiver.join();
  ok(result);
  expect(words[8] == 77 + my_rank);
  leave_job();
}

void fork_and_system() {
  long* words = join_job();
  pass_round(words);
  std::fflush(nullptr);
  const pid_t child = ::fork();
  // Not _exit: the child's exit handlers must leave the parent's job alone.
  if (child == 0) std::exit(words[0] == 1000 + my_rank ? 0 : 1);
  int status = -1;
  expect(::waitpid(child, &status, 0) == child && status == 0);
  pass_round(words);
  status = std::system("exit 3");
  expect(WIFEXITED(status) && WEXITSTATUS(status) == 3);
  pass_round(words);
  leave_job();
}

void huge_segment() {
  constexpr gaspi_size_t kSize = (gaspi_size_t(4) << 30) + 16;
  long* words = join_job(kSize);
  pass_round(words);
  pass_round(words, kSize / 8 - 2);
  leave_job();
}

void prefer_infiniband() {
  gaspi_config_t config;
  ok(gaspi_config_get(&config));
  config.network = GASPI_IB;
  ok(gaspi_config_set(config));
  pass_round(join_job());
  const char* transport = nullptr;
  ok(gaspix_transport_name(&transport));
  std::printf("over %s\n", transport);
  leave_job();
}

constexpr int kTeamSize = 4;
std::atomic<int> turns_of_thread[kTeamSize];

void* work_in_team(void*) {
  gaspi_int id = 0, same_id = 0;
  ok(gaspi_threads_get_tid(&id));
  expect(id == -1);
  ok(gaspi_threads_register(&id));
  ok(gaspi_threads_get_tid(&same_id));
  expect(id >= 0 && id < kTeamSize && id == same_id);
  for (int turn = 1; turn <= 20; ++turn) {
    ++turns_of_thread[id];
    gaspi_threads_sync();
    for (const auto& turns : turns_of_thread) expect(turns == turn);
    ok(gaspi_threads_sync_all(GASPI_GROUP_ALL, GASPI_BLOCK));
  }
  expect(gaspi_threads_sync_all(200, GASPI_BLOCK) == GASPI_ERR_INV_GROUP);
  gaspi_threads_sync();
  return nullptr;
}

void thread_team() {
  join_job();
  gaspi_int size = 0, cores = 0;
  expect(gaspi_threads_get_total(&size) == GASPI_ERROR);
  expect(gaspi_threads_init_user(0) == GASPI_ERROR);
  ok(gaspi_threads_init_user(kTeamSize));
  expect(gaspi_threads_init_user(2) == GASPI_ERROR);
  for (int thread = 1; thread < kTeamSize; ++thread) ok(gaspi_threads_run(work_in_team, nullptr));
  work_in_team(nullptr);
  ok(gaspi_threads_term());

  ok(gaspi_threads_get_num_cores(&cores));
  ok(gaspi_threads_init(&size));
  expect(size == cores && size > 0);
  ok(gaspi_threads_get_tid(&size));
  expect(size == -1);
  leave_job();
}

void undeclared_calls() {
  ok(gaspi_statistic_verbosity_level(100));
  pass_round(join_job());
  gaspi_number_t counters = 0;
  ok(gaspi_statistic_counter_max(&counters));
  float sum = 0;
  for (gaspi_number_t counter = 0; counter < counters; ++counter) {
    unsigned long whole = 0;
    float value = -1;
    ok(gaspi_statistic_counter_get(counter, 0, &whole));
    ok(gaspi_statistic_counter_get_f(counter, 0, &value));
    expect(value == float(whole));
    sum += value;
  }
  expect(sum > 0 && gaspi_notifications_space_size() == 65536 * 4);
  leave_job();
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> habits = {
      {"plain", plain},
      {"never_term", never_term},
      {"term_in_static_destructor", term_in_static_destructor},
      {"receiver_blocked_at_term", receiver_blocked_at_term},
      {"receiver_blocked_at_exit", receiver_blocked_at_exit},
      {"passive_to_self", passive_to_self},
      {"fork_and_system", fork_and_system},
      {"huge_segment", huge_segment},
      {"prefer_infiniband", prefer_infiniband},
      {"thread_team", thread_team},
      {"undeclared_calls", undeclared_calls},
  };
  expect(count == 2 && habits.contains(arguments[1]));
  habits.find(arguments[1])->second();
  std::puts("done");
}
