#pragma once

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>

namespace gasket {

using Clock = std::chrono::steady_clock;

// The end of one call's patience. The clock is first read when somebody asks, so a call that does
// not have to wait never reads it. Pass it by reference: a copy made earlier would start anew.
class Deadline {
 public:
  explicit Deadline(std::uint64_t milliseconds) : milliseconds_(milliseconds) {}
  explicit Deadline(std::chrono::milliseconds limit) : Deadline(std::uint64_t(limit.count())) {}
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

  static Deadline never() { return Deadline(UINT64_MAX); }

  // From 49 days on: GPI-2's Fortran module passes GASPI_BLOCK in 32 bits.
  bool is_never() const { return milliseconds_ >= UINT32_MAX; }
  bool is_test() const { return milliseconds_ == 0; }

  Clock::duration remaining(Clock::time_point now = Clock::now()) const {
    if (is_never()) return Clock::duration::max();
    if (end_ == Clock::time_point()) end_ = now + std::chrono::milliseconds(milliseconds_);
    return std::max(end_ - now, Clock::duration::zero());
  }
  bool passed() const { return is_test() || remaining() == Clock::duration::zero(); }

  // What is left, as a timeout for poll(2).
  int poll_timeout() const {
    if (is_never()) return -1;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(remaining()).count();
    return int(std::min<std::int64_t>(left, INT_MAX));
  }

 private:
  std::uint64_t milliseconds_;
  mutable Clock::time_point end_;
};

}  // namespace gasket
