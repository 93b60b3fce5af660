#include "api/export.h"
#pragma GCC visibility push(default)
#include "GASPI_Threads.h"
#pragma GCC visibility pop

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <climits>

namespace {

// Detached threads may outlive the program's static objects, so nothing here has a destructor.
class ThreadTeam {
 public:
  bool form(int size) {
    int none = 0;
    return size_.compare_exchange_strong(none, size);
  }

  bool dissolve() {
    next_id_ = 0;
    ++generation_;
    return size_.exchange(0) != 0;
  }

  int size() const { return size_; }

  int enrol() {
    enrolled_in_ = generation_;
    return id_ = next_id_++;
  }

  int id() const { return enrolled_in_ == generation_ ? id_ : -1; }

  // The last thread to arrive runs `action`, and all get its result.
  template <typename Action>
  gaspi_return_t meet(Action action) {
    const unsigned meeting = meetings_;
    if (++arrived_ < size_) {
      meetings_.wait(meeting);
      return result_;
    }
    const gaspi_return_t result = result_ = action();
    arrived_ = 0;
    ++meetings_;
    meetings_.notify_all();
    return result;
  }

 private:
  static inline thread_local int id_ = -1;
  static inline thread_local unsigned enrolled_in_ = 0;

  std::atomic<int> size_ = 0;
  std::atomic<int> next_id_ = 0;
  std::atomic<unsigned> generation_ = 0;
  std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> meetings_ = 0;
  std::atomic<gaspi_return_t> result_ = GASPI_SUCCESS;
};

constinit ThreadTeam thread_team;

template <typename Question>
gaspi_return_t ask_thread_team(gaspi_int* answer, Question question) {
  if (answer == nullptr) return GASPI_ERR_NULLPTR;
  if (thread_team.size() == 0) return GASPI_ERROR;
  *answer = (thread_team.*question)();
  return GASPI_SUCCESS;
}

}  // namespace

gaspi_return_t gaspi_threads_get_num_cores(gaspi_int* cores) {
  if (cores == nullptr) return GASPI_ERR_NULLPTR;
  cpu_set_t allowed[8];  // the kernel refuses a set that is smaller than its own
  if (::sched_getaffinity(0, sizeof allowed, allowed) != 0) return GASPI_ERROR;
  *cores = CPU_COUNT_S(sizeof allowed, allowed);
  return GASPI_SUCCESS;
}

gaspi_return_t gaspi_threads_init(gaspi_int* num) {
  const gaspi_return_t result = gaspi_threads_get_num_cores(num);
  return result == GASPI_SUCCESS ? gaspi_threads_init_user(*num) : result;
}

gaspi_return_t gaspi_threads_init_user(unsigned int use_nr_of_threads) {
  if (use_nr_of_threads == 0 || use_nr_of_threads > INT_MAX) return GASPI_ERROR;
  return thread_team.form(int(use_nr_of_threads)) ? GASPI_SUCCESS : GASPI_ERROR;
}

gaspi_return_t gaspi_threads_term() { return thread_team.dissolve() ? GASPI_SUCCESS : GASPI_ERROR; }

gaspi_return_t gaspi_threads_run(void* (*function)(void*), void* arg) {
  if (function == nullptr) return GASPI_ERR_NULLPTR;
  pthread_t thread;
  if (::pthread_create(&thread, nullptr, function, arg) != 0) return GASPI_ERROR;
  ::pthread_detach(thread);
  return GASPI_SUCCESS;
}

gaspi_return_t gaspi_threads_register(gaspi_int* tid) {
  return ask_thread_team(tid, &ThreadTeam::enrol);
}

gaspi_return_t gaspi_threads_get_tid(gaspi_int* tid) {
  return ask_thread_team(tid, &ThreadTeam::id);
}

gaspi_return_t gaspi_threads_get_total(gaspi_int* num) {
  return ask_thread_team(num, &ThreadTeam::size);
}

void gaspi_threads_sync() {
  thread_team.meet([] { return GASPI_SUCCESS; });
}

gaspi_return_t gaspi_threads_sync_all(gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return thread_team.meet([=] { return gaspi_barrier(group, timeout_ms); });
}
