#pragma once

#include <list>

namespace gasket {

// The calls of one kind that are under way. One that times out is parked, and the next call with
// equal arguments, from any thread, takes it over instead of starting anew. Its owner locks it.
template <typename Arguments, typename State>
class ResumableCalls {
 public:
  struct Call {
    enum class Phase { free, running, parked };

    void leave(bool timed_out) { phase = timed_out ? Phase::parked : Phase::free; }

    Arguments arguments{};
    State state{};  // never moves, and keeps its value from one use to the next
    Phase phase = Phase::free;
  };
  struct Claim {
    Call* call;  // null if `limit` calls are under way
    bool is_new;
  };

  Claim claim(const Arguments& arguments, std::size_t limit = SIZE_MAX) {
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

  auto begin() { return calls_.begin(); }
  auto end() { return calls_.end(); }

 private:
  std::list<Call> calls_;
};

}  // namespace gasket
