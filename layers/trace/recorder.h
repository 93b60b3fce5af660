#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <deque>
#include <mutex>
#include <vector>

#include "layers/trace/environment.h"
#include "layers/trace/notes.h"
#include "layers/trace/thread_log.h"

namespace gasket::trace {

inline std::uint64_t nanoseconds_of(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::uint64_t(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// The trace of this process. Any thread may call any method. Those that write throw Error when the
// file cannot grow.
class Recorder {
 public:
  explicit Recorder(const Placement& placement);

  // The CPU's counter takes half the time of the kernel's clock.
  std::uint64_t ticks() const {
#if defined(__x86_64__)
    if (uses_cpu_counter_) return __builtin_ia32_rdtsc();
#endif
    return nanoseconds_of(CLOCK_MONOTONIC);
  }

  bool is_summary() const { return summary_; }

  // Notes the time whenever the trace's age has doubled, so that even after a crash the ticks' rate
  // is known over half of it.
  void keep_time(std::uint64_t now) {
    if (now >= next_clock_note_.load(std::memory_order_relaxed)) [[unlikely]] {
      const std::lock_guard lock(mutex_);
      if (now >= next_clock_note_) note_clock();
    }
  }

  std::uint8_t describe(std::string_view call, Role role, Items items);
  std::uint64_t name_id(std::string_view name);

  // Corrects what the launcher said.
  void note_rank(std::uint64_t rank, std::uint64_t ranks);
  std::uint64_t ranks() const { return ranks_; }

  void note_stop(std::string_view reason);
  void note_exit();

  // Logs are reused, so a program that starts many short threads gets few of them.
  ThreadLog& borrow_log();
  void return_log(ThreadLog& log);

 private:
  void note_clock();

  const bool uses_cpu_counter_ = cpu_counter_is_reliable();
  const bool summary_ = summary_is_wanted();
  const std::uint64_t first_ticks_ = ticks();
  std::atomic<std::uint64_t> next_clock_note_{0};
  std::atomic<std::uint64_t> ranks_{0};
  const pid_t process_ = ::getpid();
  TraceFile file_;

  std::mutex mutex_;
  Notes notes_{file_};
  std::deque<ThreadLog> logs_;
  std::vector<ThreadLog*> idle_logs_;
};

}  // namespace gasket::trace
