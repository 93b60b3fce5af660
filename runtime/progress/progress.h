#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/base/deadline.h"
#include "runtime/base/spin_lock.h"
#include "runtime/base/status.h"
#include "runtime/progress/event_loop.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

// What a poll has found. The greater stands for both of two.
enum class Found : std::uint8_t {
  nothing,
  work,
  announced_work,  // of a kind that wakes the service thread while that is armed
};

// Something that moves only when it is polled: by threads that wait, or else by the service thread.
class ProgressSource {
 public:
  // Bounded, non-blocking and safe from any thread.
  virtual Found progress() = 0;

  // Whether the service thread may sleep until a descriptor, or `Progress::attend`, wakes it.
  virtual bool arm() = 0;

 protected:
  ~ProgressSource() = default;
};

// What a wait is for.
enum class Awaited {
  data,        // may be a store to memory, which wakes nobody: spin, yield, then sleep briefly
  any_sender,  // data from no particular rank, so that no failure ends the wait
  control,     // the service thread brings it, and needs the core: sleep at once
};

// Polling and waiting, written once.
class Progress {
 public:
  enum class Phase {
    running,
    closing,  // waits return an error
    exiting,  // waits never return, so that no thread acts on that error while the process ends
  };

  // `crowding` is the number of ranks for each usable core.
  Progress(EventLoop& events, double crowding) : events_(events), crowding_(crowding) {}

  // Before the service thread starts.
  void add(ProgressSource& source) { sources_.push_back(&source); }

  // Before the program's first call. A thread that waits without a timeout calls `observer` before
  // each sleep, with the time for which nothing has happened.
  void on_long_wait(std::function<void(Clock::duration idle, Awaited)> observer) {
    long_wait_observer_ = std::move(observer);
  }

  // Calls `check` until it gives something other than Status::timeout, or the deadline passes.
  // Makes progress at least once before it times out.
  template <typename Check>
  [[gnu::always_inline]] Status wait(const Deadline& deadline, Check check,
                                     Awaited awaited = Awaited::data) {
    Status status = check();
    if (status != Status::timeout) return status;
    Waiter waiter(*this, deadline, awaited);
    for (bool patient = true; patient && status == Status::timeout; status = check()) {
      patient = waiter.pause();
    }
    return status == Status::timeout ? waiter.give_up() : status;
  }

  template <typename Condition>
  Status wait_until(const Deadline& deadline, Condition holds, Awaited awaited = Awaited::data) {
    return wait(deadline, [&] { return holds() ? Status::success : Status::timeout; }, awaited);
  }

  // From a program's thread. Returns whether there was work.
  bool poll() {
    const Found found = run_sources();
    if (found == Found::nothing) return false;
    note(found);
    return true;
  }

  // Polls until there is nothing to do, within a bound.
  Found drain();

  // A source has work that no descriptor will announce: see to it within a millisecond.
  void attend() {
    light_fence();
    if (service_parked_ && service_parked_.exchange(false)) events_.wake();
  }

  void wake_waiters();
  void enter(Phase phase);

 private:
  friend class ServiceThread;

  class Waiter {
   public:
    Waiter(Progress& progress, const Deadline& deadline, Awaited awaited)
        : progress_(progress),
          deadline_(deadline),
          awaited_(awaited),
          spins_left_(awaited != Awaited::control && !deadline.is_test() && progress.crowding_ <= 1
                          ? kSpinsPerClockReading
                          : 0) {}
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() {
      if (sleeping_) --progress_.sleepers_;
    }

    // False once the deadline has passed.
    bool pause() {
      if (spins_left_ == 0) return pause_slowly();
      --spins_left_;
      worked_ |= progress_.poll();
      return true;
    }
    Status give_up() const;

   private:
    static constexpr unsigned kSpinsPerClockReading = 128;

    bool pause_slowly();
    void sleep(Clock::duration limit);

    Progress& progress_;
    const Deadline& deadline_;
    Awaited awaited_;
    unsigned spins_left_;
    bool worked_ = true;
    bool sleeping_ = false;
    std::uint32_t seen_activity_ = 0;
    Clock::time_point idle_since_;
  };

  Found run_sources() {
    Found found = Found::nothing;
    for (ProgressSource* source : sources_) found = std::max(found, source->progress());
    return found;
  }
  void note(Found found) {
    if (program_found_.load(std::memory_order_relaxed) < found) program_found_ = found;
    // A parked service thread would be woken, in vain, by each message that this thread takes.
    if (found == Found::announced_work) attend();
    if (sleepers_.load(std::memory_order_relaxed) != 0) wake_waiters();
  }
  void yield(Clock::time_point now);

  EventLoop& events_;
  const double crowding_;
  std::vector<ProgressSource*> sources_;
  std::function<void(Clock::duration, Awaited)> long_wait_observer_;
  std::atomic<Phase> phase_{Phase::running};

  // Since the service thread last looked.
  alignas(kCacheSeparation) std::atomic<Found> program_found_{Found::nothing};
  std::atomic<bool> program_waits_{false};  // awake
  std::atomic<bool> service_parked_{false};
  std::atomic<Clock::time_point> no_yield_until_{};
  std::atomic<Clock::duration> yield_pause_{};
  std::atomic<unsigned> sleepers_{0};
  std::atomic<std::uint32_t> activity_{0};  // a futex
};

}  // namespace gasket
