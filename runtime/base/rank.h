#pragma once

#include <cstdint>

namespace gasket {

using Rank = std::uint32_t;

// gaspi_rank_t has 16 bits, and must hold the job's size too.
inline constexpr Rank kMaxRanks = 65535;

}  // namespace gasket
