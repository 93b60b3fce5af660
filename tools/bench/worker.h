#pragma once

#include <string>
#include <vector>

namespace gasket::bench {

// The first argument with which gaspi_bench starts itself as a rank.
inline constexpr std::string_view kWorkerFlag = "--rank-of-job";

// Rank 0's first line of output, followed by the numbers of hosts and ranks. Each later line holds
// a case's key and its samples.
inline constexpr std::string_view kReady = "ready";

// The arguments are the milliseconds for each case, then the keys of the cases.
void work_as_rank(const std::vector<std::string>& arguments);

}  // namespace gasket::bench
