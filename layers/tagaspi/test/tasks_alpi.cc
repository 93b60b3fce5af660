// A minimal provider of ALPI: two workers, and a count of events for each task. It aborts where a
// real runtime would be corrupted.
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "layers/tagaspi/test/tasks.h"

namespace {

struct Pair {
  task_body first;
  task_body successor;
  void* argument;
  std::atomic<std::int64_t> events{1};  // the body counts as one
};

std::mutex pool_mutex;
std::condition_variable pool_changed;
std::deque<Pair*> ready_pairs;
int unfinished_pairs = 0;
bool pool_closing = false;
thread_local Pair* running_pair = nullptr;

void make_ready(Pair* pair) {
  const std::lock_guard lock(pool_mutex);
  ready_pairs.push_back(pair);
  pool_changed.notify_all();
}

void drop_events(Pair* pair, std::int64_t count) {
  const std::int64_t left = pair->events -= count;
  if (left < 0) std::abort();
  if (left == 0) make_ready(pair);
}

void work() {
  for (;;) {
    std::unique_lock lock(pool_mutex);
    pool_changed.wait(lock, [] { return pool_closing || !ready_pairs.empty(); });
    if (ready_pairs.empty()) return;
    Pair* const pair = ready_pairs.front();
    ready_pairs.pop_front();
    lock.unlock();
    if (pair->events > 0) {
      running_pair = pair;
      pair->first(pair->argument);
      drop_events(std::exchange(running_pair, nullptr), 1);
      continue;
    }
    pair->successor(pair->argument);
    delete pair;
    lock.lock();
    if (--unfinished_pairs == 0) pool_changed.notify_all();
  }
}

}  // namespace

void run_with_tasks(void (*program)()) {
  const std::jthread workers[] = {std::jthread(work), std::jthread(work)};
  program();
  const std::lock_guard lock(pool_mutex);
  pool_closing = true;
  pool_changed.notify_all();
}

void start_pair(task_body first, task_body successor, void* argument) {
  {
    const std::lock_guard lock(pool_mutex);
    ++unfinished_pairs;
  }
  make_ready(new Pair{first, successor, argument});
}

void wait_for_tasks() {
  std::unique_lock lock(pool_mutex);
  pool_changed.wait(lock, [] { return unfinished_pairs == 0; });
}

#pragma GCC visibility push(default)
extern "C" {

int alpi_version_check(int major, int minor) {
  return major != 1 || minor != 0 || std::getenv("ALPI_IS_TOO_NEW") != nullptr;
}

int alpi_task_self(Pair** task) {
  *task = running_pair;
  return 0;
}

int alpi_task_events_increase(Pair* task, std::uint64_t increment) {
  if (task != running_pair || increment == 0) std::abort();
  task->events += std::int64_t(increment);
  return 0;
}

int alpi_task_events_decrease(Pair* task, std::uint64_t decrement) {
  drop_events(task, std::int64_t(decrement));
  return 0;
}
}
#pragma GCC visibility pop
