#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include "runtime/base/spin_lock.h"

namespace gasket {

// The calls of one kind that are under way. One that times out is parked, and the next call with
// equal arguments, from any thread, takes it over instead of starting anew.
template <typename Arguments, typename State>
class ResumableCalls {
 public:
  struct Call {
    enum class Phase { free, running, parked };

    Arguments arguments{};
    State state{};  // never moves, and keeps its value from one use to the next
    Phase phase = Phase::free;
  };
  struct Claim {
    Call* call;  // null if `limit` calls are under way
    bool is_new;
  };

  Claim claim(const Arguments& arguments, std::size_t limit = SIZE_MAX) {
    const std::lock_guard guard(lock_);
    Call* free = nullptr;
    for (Call& call : calls_) {
      if (call.phase == Call::Phase::parked && call.arguments == arguments) {
        call.phase = Call::Phase::running;
        return {&call, false};
      }
      if (call.phase == Call::Phase::free && free == nullptr) free = &call;
    }
    if (free == nullptr && calls_.size() >= limit) return {nullptr, false};
    if (free == nullptr) free = &calls_.emplace_back();
    free->arguments = arguments;
    free->phase = Call::Phase::running;
    return {free, true};
  }

  void release(Call& call, bool timed_out) {
    const std::lock_guard guard(lock_);
    call.phase = timed_out ? Call::Phase::parked : Call::Phase::free;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    const std::lock_guard guard(lock_);
    std::ranges::for_each(calls_, visit);
  }

 private:
  SpinLock lock_;
  std::list<Call> calls_;
};

}  // namespace gasket
