#pragma once

namespace gasket {

// The outcome of a call. The values are those of gaspi_return_t, which api/ asserts.
enum class Status : int {
  error = -1,
  success = 0,
  timeout = 1,
  too_many_files = 2,
  bad_environment = 3,
  bad_config = 5,
  not_initialized = 6,
  already_initialized = 7,
  null_pointer = 8,
  bad_segment_size = 9,
  bad_segment = 10,
  bad_group = 11,
  bad_rank = 12,
  bad_queue = 13,
  bad_local_offset = 14,
  bad_remote_offset = 15,
  bad_transfer_size = 16,
  bad_notification_value = 17,
  bad_notification_id = 18,
  bad_count = 19,
  bad_size = 20,
  too_many_segments = 21,
  too_many_groups = 22,
  queue_full = 23,
  unaligned_offset = 24,
  collective_active = 25,
  device_failed = 26,
  control_failed = 27,
  out_of_memory = 28,
};

}  // namespace gasket
