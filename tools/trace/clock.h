#pragma once

#include <cstdint>
#include <vector>

namespace gasket::trace {

// Since the run's start, once the clocks are aligned. A double is exact for 100 days.
using Nanoseconds = double;

struct ClockReading {
  std::uint64_t ticks = 0;
  std::uint64_t steady = 0;
  std::uint64_t wall = 0;
};

// Turns the ticks of one host into the run's time.
class HostClock {
 public:
  struct Correction {
    Nanoseconds at;  // uncorrected
    Nanoseconds amount;
  };

  void add(const ClockReading& reading);
  void add(const HostClock& other);

  bool is_empty() const { return is_empty_; }
  const ClockReading& first() const { return first_; }

  // Makes `wall` time 0.
  void set_origin(std::uint64_t wall) { offset_ = double(std::int64_t(first_.wall - wall)); }
  void shift(Nanoseconds amount) { shift_ += amount; }

  // In ascending order. Between two of them the amount changes evenly.
  void correct(std::vector<Correction> corrections) { corrections_ = std::move(corrections); }
  Nanoseconds correction_at(Nanoseconds uncorrected) const;

  Nanoseconds length_of(std::uint64_t ticks) const { return double(ticks) * tick_; }
  Nanoseconds time_of(std::uint64_t ticks) const {
    const Nanoseconds time = offset_ + double(std::int64_t(ticks - first_.ticks)) * tick_;
    return time + shift_ + (corrections_.empty() ? 0 : correction_at(time));
  }

 private:
  bool is_empty_ = true;
  ClockReading first_;
  ClockReading last_;
  Nanoseconds tick_ = 1;
  Nanoseconds offset_ = 0;
  Nanoseconds shift_ = 0;
  std::vector<Correction> corrections_;
};

}  // namespace gasket::trace
