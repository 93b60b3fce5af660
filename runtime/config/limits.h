#pragma once

#include <cstdint>

namespace gasket {

inline constexpr unsigned kMaxQueues = 16;
inline constexpr unsigned kMaxListItems = 255;

// The limits of gaspi_config_t.
struct Limits {
  std::uint32_t queue_entries;
  std::uint32_t initial_queues;
  std::uint32_t groups;
  std::uint32_t segments;
  std::uint32_t notifications;
  std::uint32_t list_items;
  std::uint32_t passive_sends;
  std::uint64_t transfer_bytes;
  std::uint64_t passive_bytes;
  std::uint64_t reduction_elements;
  std::uint64_t reduction_bytes;

  // The largest on any rank. Memory that peers write to is laid out by these.
  std::uint32_t job_notifications = 0;
  std::uint64_t job_reduction_bytes = 0;
};

}  // namespace gasket
