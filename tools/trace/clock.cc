#include "tools/trace/clock.h"

#include <algorithm>

namespace gasket::trace {

void HostClock::add(const ClockReading& reading) {
  if (is_empty_ || reading.ticks < first_.ticks) first_ = reading;
  if (is_empty_ || reading.ticks > last_.ticks) last_ = reading;
  is_empty_ = false;
  if (last_.ticks > first_.ticks && last_.steady > first_.steady) {
    tick_ = double(last_.steady - first_.steady) / double(last_.ticks - first_.ticks);
  }
}

void HostClock::add(const HostClock& other) {
  add(other.first_);
  add(other.last_);
}

Nanoseconds HostClock::correction_at(Nanoseconds uncorrected) const {
  if (corrections_.empty()) return 0;
  const auto after = std::partition_point(
      corrections_.begin(), corrections_.end(),
      [uncorrected](const Correction& correction) { return correction.at <= uncorrected; });
  if (after == corrections_.begin()) return after->amount;
  const Correction& before = *(after - 1);
  if (after == corrections_.end()) return before.amount;
  return before.amount +
         (after->amount - before.amount) * (uncorrected - before.at) / (after->at - before.at);
}

}  // namespace gasket::trace
