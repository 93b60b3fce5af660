#include "runtime/machine/ticks.h"

#include <thread>

#include "runtime/base/deadline.h"

namespace gasket {
namespace {

struct Reading {
  Clock::time_point time;
  std::uint64_t ticks;
};

// The tightest of a few tries, since a thread can be preempted between the two clocks.
Reading read_both_clocks() {
  Reading best{};
  std::uint64_t best_gap = UINT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::uint64_t before = read_ticks();
    const Clock::time_point time = Clock::now();
    const std::uint64_t gap = read_ticks() - before;
    if (gap < best_gap) best = {time, before + gap / 2}, best_gap = gap;
  }
  return best;
}

}  // namespace

std::uint64_t read_ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return std::uint64_t(Clock::now().time_since_epoch().count());
#endif
}

double ticks_per_microsecond() {
  static const double rate = [] {
    const Reading start = read_both_clocks();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const Reading end = read_both_clocks();
    return double(end.ticks - start.ticks) /
           std::chrono::duration<double, std::micro>(end.time - start.time).count();
  }();
  return rate;
}

}  // namespace gasket
