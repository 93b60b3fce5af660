#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/rank.h"
#include "runtime/base/status.h"

namespace gasket {

// In the order of the table in statistics.cc.
enum class Counter {
  writes,
  reads,
  notifications,
  bytes_written,
  bytes_read,
  full_queues,
  waits,
  atomics,
  passive_sends,
  passive_receives,
  barriers,
  reductions,
  bytes_written_to,
  bytes_read_from,
  transport_posts,
  transport_work_requests,
  transport_signalled,
  transport_connections,
  control_messages,
};

[[gnu::visibility("hidden")]] extern std::atomic<unsigned> statistics_level;

inline bool is_counting() { return statistics_level.load(std::memory_order_relaxed) != 0; }

[[gnu::cold]] void add_to_counter(Counter counter, std::uint64_t amount, Rank rank = 0);

// Counts a call that has succeeded, and passes its status on.
inline Status counted(Counter counter, Status status) {
  if (is_counting() && status == Status::success) [[unlikely]]
    add_to_counter(counter, 1);
  return status;
}

}  // namespace gasket
