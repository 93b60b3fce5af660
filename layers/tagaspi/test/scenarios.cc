// The ranks' side of tagaspi_test: `scenarios NAME [COUNT]`. Prints "passed" or says what is wrong.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "layers/tagaspi/test/scenario.h"
#include "layers/tagaspi/test/tasks.h"

namespace gasket::tagaspi::scenario {

gaspi_rank_t my_rank() {
  gaspi_rank_t rank = 0;
  MUST(gaspi_proc_rank(&rank));
  return rank;
}

void* create_segment(gaspi_segment_id_t id, gaspi_size_t size) {
  void* memory = nullptr;
  MUST(gaspi_segment_create(id, size, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  MUST(gaspi_segment_ptr(id, &memory));
  return memory;
}

void chain(std::function<void()> first, std::function<void()> successor) {
  using Bodies = std::pair<std::function<void()>, std::function<void()>>;
  start_pair([](void* bodies) { static_cast<Bodies*>(bodies)->first(); },
             [](void* bodies) { std::unique_ptr<Bodies>(static_cast<Bodies*>(bodies))->second(); },
             new Bodies(std::move(first), std::move(successor)));
}

namespace {

using namespace std::chrono_literals;

constexpr gaspi_number_t kQueueSize = 8;

long count_argument = 0;
gaspi_return_t expected_at_term = GASPI_SUCCESS;

void meet() { MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK)); }

gaspi_number_t failure_count() {
  gaspi_number_t count = 0;
  MUST(tagaspix_failure_count(&count));
  return count;
}

// A task that awaits notifications 0 to `count` - 1 of a segment, and has returned from its call.
struct Awaiting {
  explicit Awaiting(gaspi_segment_id_t segment, gaspi_number_t count = 1) {
    chain(
        [=, this] {
          MUST(tagaspi_notify_async_waitall(segment, 0, count, values));
          posted = true;
        },
        [this] { released = true; });
    while (!posted) std::this_thread::sleep_for(1ms);
  }

  gaspi_notification_t values[3] = {99, 99, 99};
  std::atomic<bool> posted = false;
  std::atomic<bool> released = false;
};

void notify_self(gaspi_notification_id_t id, gaspi_notification_t value) {
  MUST(gaspi_notify(0, my_rank(), id, value, 0, GASPI_BLOCK));
  MUST(gaspi_wait(0, GASPI_BLOCK));
}

void holds_until_all_have_arrived() {
  create_segment(0, 64);
  notify_self(1, 11);
  const Awaiting task(0, 3);
  notify_self(1, 77);  // lies among the awaited ones, and is no longer one of them
  notify_self(2, 12);
  std::this_thread::sleep_for(50ms);
  REQUIRE(!task.released);
  notify_self(0, 10);
  wait_for_tasks();
  REQUIRE(task.values[0] == 10 && task.values[1] == 11 && task.values[2] == 12);
  for (const gaspi_notification_id_t id : {0, 1, 2}) {
    gaspi_notification_t left = 0;
    MUST(gaspi_notify_reset(0, id, &left));
    REQUIRE(left == (id == 1 ? 77 : 0));
  }
}

void refuses_bad_calls() {
  create_segment(0, 64);
  REQUIRE(tagaspi_write(0, 0, 0, 0, 8, 8, 0) == GASPI_ERROR);
  REQUIRE(tagaspi_notify_async_wait(0, 0, GASPI_NOTIFICATION_IGNORE) == GASPI_ERROR);
  REQUIRE(tagaspix_task_end() == GASPI_ERROR);
  notify_self(65535, 1);
  chain([] {
    REQUIRE(tagaspi_write(0, 60, 0, 0, 0, 8, 0) == GASPI_ERR_INV_LOC_OFF);
    REQUIRE(tagaspi_read(0, 0, 9, 0, 0, 8, 0) == GASPI_ERR_INV_RANK);
    REQUIRE(tagaspi_notify(0, 0, 0, 0, 0) == GASPI_ERR_INV_NOTIF_VAL);
    REQUIRE(tagaspi_notify(0, 0, 0, 1, 15) == GASPI_ERR_INV_QUEUE);
    REQUIRE(tagaspi_notify(0, 0, 0, 1, 200) == GASPI_ERR_INV_QUEUE);
    REQUIRE(tagaspi_notify_async_wait(7, 0, GASPI_NOTIFICATION_IGNORE) == GASPI_ERR_INV_SEG);
    REQUIRE(tagaspi_notify_async_waitall(0, 65535, 2, GASPI_NOTIFICATION_IGNORE) > GASPI_TIMEOUT);
    gaspi_segment_id_t segments[kQueueSize + 1] = {};
    gaspi_offset_t offsets[kQueueSize + 1] = {};
    gaspi_size_t sizes[kQueueSize + 1] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    REQUIRE(tagaspi_write_list(kQueueSize + 1, segments, offsets, 0, segments, offsets, sizes, 0) ==
            GASPI_ERR_INV_NUM);
    MUST(tagaspi_notify_async_waitall(0, 0, 0, GASPI_NOTIFICATION_IGNORE));
    MUST(tagaspi_notify_async_wait(0, 65535, GASPI_NOTIFICATION_IGNORE));
    MUST(tagaspi_write(0, 0, 0, 0, 0, 0, 0));
  });
  wait_for_tasks();
}

void hands_out_queues() {
  constexpr auto kInTurn = GASPI_QUEUE_GROUP_POLICY_DEFAULT;
  gaspi_queue_id_t queue = 0;
  gaspi_number_t most = 0;
  MUST(tagaspi_queue_group_max(&most));
  REQUIRE(most == 16);
  REQUIRE(tagaspi_queue_group_get_queue(3, &queue) == GASPI_ERR_INV_GROUP);
  REQUIRE(tagaspi_queue_group_get_queue(200, &queue) == GASPI_ERR_INV_GROUP);
  REQUIRE(tagaspi_queue_group_create(16, 0, 1, kInTurn) == GASPI_ERR_INV_GROUP);
  REQUIRE(tagaspi_queue_group_create(3, 0, 0, kInTurn) == GASPI_ERR_INV_NUM);
  REQUIRE(tagaspi_queue_group_create(3, 6, 3, kInTurn) == GASPI_ERR_INV_QUEUE);
  MUST(tagaspi_queue_group_create(3, 2, 3, kInTurn));
  REQUIRE(tagaspi_queue_group_create(3, 0, 1, kInTurn) == GASPI_ERR_INV_GROUP);
  REQUIRE(tagaspi_queue_group_get_queue(3, nullptr) == GASPI_ERR_NULLPTR);
  for (const int expected : {2, 3, 4, 2}) {
    MUST(tagaspi_queue_group_get_queue(3, &queue));
    REQUIRE(queue == expected);
  }
  MUST(tagaspi_queue_group_delete(3));
  REQUIRE(tagaspi_queue_group_delete(3) == GASPI_ERR_INV_GROUP);

  MUST(tagaspi_queue_group_create(3, 4, 4, GASPI_QUEUE_GROUP_POLICY_CPU_RR));
  cpu_set_t here{};
  CPU_SET(::sched_getcpu(), &here);
  REQUIRE(::sched_setaffinity(0, sizeof here, &here) == 0);
  gaspi_queue_id_t again = 0;
  MUST(tagaspi_queue_group_get_queue(3, &queue));
  MUST(tagaspi_queue_group_get_queue(3, &again));
  REQUIRE(queue >= 4 && queue < 8 && again == queue);
}

void waits_out_a_full_queue() {
  constexpr gaspi_size_t kWords = 500;
  auto* const words = static_cast<long*>(create_segment(0, 2 * kWords * sizeof(long)));
  const gaspi_rank_t peer = my_rank() ^ 1;
  for (gaspi_size_t i = 0; i < kWords; ++i) words[i] = long(i + 1);
  while (gaspi_notify(0, peer, 1, 1, 0, GASPI_BLOCK) == GASPI_SUCCESS) continue;
  chain([=] {
    for (gaspi_size_t i = 0; i < kWords; ++i) {
      MUST(tagaspi_write(0, i * sizeof(long), peer, 0, (kWords + i) * sizeof(long), 8, 0));
    }
    MUST(tagaspi_notify(0, peer, 0, 1, 0));
  });
  const Awaiting task(0);
  wait_for_tasks();
  REQUIRE(std::equal(words, words + kWords, words + kWords));
  meet();
}

// Rank 2 stops, so that a read from it stays under way, and is then killed.
// Rank 0 lingers after the library has noticed the death of rank 1.
void lingers_after_a_death(bool acknowledges) {
  create_segment(0, 64);
  if (my_rank() == 1) {
    gaspi_notification_id_t id = 0;
    MUST(gaspi_notify_waitsome(0, 0, 1, &id, GASPI_BLOCK));
    ::raise(SIGKILL);
  }
  const Awaiting task(0);
  MUST(gaspi_notify(0, 1, 0, 1, 0, GASPI_BLOCK));
  wait_for_tasks();
  if (acknowledges) MUST(tagaspix_failure_acknowledge());
  std::this_thread::sleep_for(acknowledges ? 3s : 30s);
}

void outlives_a_peer() {
  auto* const process = static_cast<pid_t*>(create_segment(0, 64));
  gaspi_group_t survivors = 0;
  MUST(gaspi_group_create(&survivors));
  for (const gaspi_rank_t rank : {0, 1}) MUST(gaspi_group_add(survivors, rank));
  if (my_rank() == 2) {
    *process = ::getpid();
    meet();
    for (;;) ::pause();
  }
  MUST(gaspi_group_commit(survivors, GASPI_BLOCK));
  meet();
  chain([] { MUST(tagaspi_read(0, 0, 2, 0, 0, sizeof(pid_t), 0)); });
  wait_for_tasks();

  const Awaiting task(0);
  MUST(gaspi_barrier(survivors, GASPI_BLOCK));
  if (my_rank() == 0) {
    REQUIRE(::kill(*process, SIGSTOP) == 0);
    std::atomic<bool> posted = false;
    chain([&] {
      MUST(tagaspi_read(0, 8, 2, 0, 0, 8, 0));
      posted = true;
    });
    while (!posted) std::this_thread::sleep_for(1ms);
    REQUIRE(::kill(*process, SIGKILL) == 0);
  }
  wait_for_tasks();
  REQUIRE(task.values[0] == 0 && failure_count() > 0);

  const Awaiting late(0);
  chain([] { REQUIRE(tagaspi_notify(0, 2, 0, 1, 0) == GASPI_ERROR); });
  wait_for_tasks();
  REQUIRE(late.values[0] == 0);

  MUST(tagaspix_failure_acknowledge());
  const Awaiting afterwards(0);
  std::this_thread::sleep_for(250ms);
  MUST(gaspi_barrier(survivors, GASPI_BLOCK));
  chain([] { MUST(tagaspi_notify(0, my_rank() ^ 1, 0, 5, 0)); });
  wait_for_tasks();
  REQUIRE(afterwards.values[0] == 5 && failure_count() == 0);
  MUST(gaspi_barrier(survivors, GASPI_BLOCK));
}

// Rank 1 stops, so that rank 0's read stays under way until its queue is purged.
void outlives_a_purge() {
  auto* const process = static_cast<pid_t*>(create_segment(0, 64));
  create_segment(1, 64);
  *process = ::getpid();
  meet();
  if (my_rank() == 0) {
    chain([] { MUST(tagaspi_read(0, 0, 1, 0, 0, sizeof(pid_t), 0)); });
    wait_for_tasks();
    REQUIRE(::kill(*process, SIGSTOP) == 0);
    std::this_thread::sleep_for(100ms);
    std::atomic<bool> posted = false;
    chain([&] {
      MUST(tagaspi_read(0, 8, 1, 1, 0, 8, 1));
      posted = true;
    });
    while (!posted) std::this_thread::sleep_for(1ms);
    gaspi_queue_purge(1, 100);
    REQUIRE(::kill(*process, SIGCONT) == 0);
    wait_for_tasks();
    MUST(tagaspix_failure_acknowledge());
  }
  meet();
}

void outlives_a_segment() {
  create_segment(0, 64);
  const Awaiting task(0);
  MUST(gaspi_segment_delete(0));
  wait_for_tasks();
  REQUIRE(task.values[0] == 0 && failure_count() == 1);
  expected_at_term = GASPI_ERROR;
}

void ends_with_a_wait_pending() {
  create_segment(0, 64);
  const Awaiting task(0);
  REQUIRE(tagaspi_proc_term(GASPI_BLOCK) == GASPI_ERROR);
  wait_for_tasks();
  REQUIRE(task.values[0] == 0);
  expected_at_term = GASPI_ERR_NOINIT;
}

// Prints how often in a second the process's threads go to sleep, which load cannot raise.
void counts_sleeps() {
  const auto sleeps_per_second = [] {
    rusage before{};
    rusage after{};
    std::this_thread::sleep_for(300ms);
    const auto start = std::chrono::steady_clock::now();
    ::getrusage(RUSAGE_SELF, &before);
    std::this_thread::sleep_for(300ms);
    ::getrusage(RUSAGE_SELF, &after);
    return (after.ru_nvcsw - before.ru_nvcsw) * 1000ms / (std::chrono::steady_clock::now() - start);
  };
  const auto cpu_time = [] { return double(std::clock()) / CLOCKS_PER_SEC; };
  create_segment(0, 64);
  const double start = cpu_time();
  const long idle = sleeps_per_second();
  const Awaiting task(0);
  const long awaiting = sleeps_per_second();
  std::printf("%ld %ld %f\n", idle, awaiting, cpu_time() - start);
  notify_self(0, 1);
  wait_for_tasks();
}

}  // namespace
}  // namespace gasket::tagaspi::scenario

int main(int argc, char** argv) {
  using namespace gasket::tagaspi::scenario;
  const std::map<std::string, void (*)()> scenarios = {
      {"order", [] { exchange_in_order(count_argument); }},
      {"hold", holds_until_all_have_arrived},
      {"refuse", refuses_bad_calls},
      {"groups", hands_out_queues},
      {"full", waits_out_a_full_queue},
      {"death", outlives_a_peer},
      {"ignore", [] { lingers_after_a_death(false); }},
      {"acknowledge", [] { lingers_after_a_death(true); }},
      {"purge", outlives_a_purge},
      {"delete", outlives_a_segment},
      {"term", ends_with_a_wait_pending},
      {"sleeps", counts_sleeps},
  };
  REQUIRE(argc > 1 && scenarios.contains(argv[1]));
  if (argc > 2) count_argument = std::stol(argv[2]);

  gaspi_config_t config;
  MUST(gaspi_config_get(&config));
  config.queue_size_max = kQueueSize;
  MUST(gaspi_config_set(config));
  REQUIRE(tagaspi_notify(0, 0, 0, 1, 0) == GASPI_ERR_NOINIT);
  MUST(tagaspi_proc_init(GASPI_BLOCK));
  run_with_tasks(scenarios.at(argv[1]));
  REQUIRE(tagaspi_proc_term(GASPI_BLOCK) == expected_at_term);
  std::puts("passed");
}
