#pragma once

#include <cstdint>

namespace gasket {

// The CPU's constant-rate counter.
std::uint64_t read_ticks();

// Measured at the first call, which takes 10 ms.
double ticks_per_microsecond();

}  // namespace gasket
