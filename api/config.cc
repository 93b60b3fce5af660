#include "api/config.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "api/entry.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket {
namespace {

constexpr gaspi_size_t kMaxTransfer = gaspi_size_t(1) << 30;

constinit std::mutex config_mutex;
constinit bool config_frozen = false;
constinit gaspi_config_t config{
    .logger = 1,
    .sn_port = 12121,
    .net_info = 0,
    .user_net = 0,
    .sn_persistent = 1,
    .sn_timeout = 30000,
    .dev_config = {GASPI_IB, {.ib = {-1, 0, 1}, .tcp = {19000}, .ofi = {1, 0, 1}}},
    .network = GASPI_IB,
    .queue_size_max = 1024,
    .queue_num = 8,
    .group_max = 32,
    .segment_max = 255,
    .transfer_size_max = kMaxTransfer,
    .notification_num = 65536,
    .passive_queue_size_max = 1024,
    .passive_transfer_size_max = 65535,
    .allreduce_buf_size = 2040,
    .allreduce_elem_max = 255,
    .rw_list_elem_max = kMaxListItems,
    .build_infrastructure = GASPI_TOPOLOGY_STATIC,
    .user_defined = nullptr,
};

template <typename Field>
void require(const char* name, Field field, std::int64_t min, std::int64_t max) {
  const auto value = std::int64_t(field);
  if (value >= min && value <= max) return;
  throw Error(Status::bad_config,
              text("{} is {}, and must be from {} to {}", name, value, min, max));
}

void validate(const gaspi_config_t& wanted) {
  require("sn_port", wanted.sn_port, 1024, 65536);
  require("network", std::bit_cast<int>(wanted.network), GASPI_IB, GASPI_OFI);
  require("queue_size_max", wanted.queue_size_max, 1, 4096);
  require("queue_num", wanted.queue_num, 1, kMaxQueues);
  require("group_max", wanted.group_max, 1, 255);
  require("segment_max", wanted.segment_max, 1, 255);
  require("transfer_size_max", wanted.transfer_size_max, 1, kMaxTransfer);
  require("notification_num", wanted.notification_num, 0, 1 << 24);
  require("passive_queue_size_max", wanted.passive_queue_size_max, 1, 4096);
  require("passive_transfer_size_max", wanted.passive_transfer_size_max, 1, 65535);
  require("allreduce_buf_size", wanted.allreduce_buf_size, 0, 1 << 27);
  require("allreduce_elem_max", wanted.allreduce_elem_max, 1, 1 << 24);
  require("rw_list_elem_max", wanted.rw_list_elem_max, 1, kMaxListItems);
  require("build_infrastructure", std::bit_cast<int>(wanted.build_infrastructure),
          GASPI_TOPOLOGY_NONE, GASPI_TOPOLOGY_DYNAMIC);
  const auto& device = wanted.dev_config.params.ib;
  require("netdev_id", device.netdev_id, -1, 3);
  if (device.mtu != 0 &&
      (device.mtu < 256 || device.mtu > 4096 || !std::has_single_bit(device.mtu))) {
    throw Error(Status::bad_config,
                text("mtu is {}, and must be 0, 256, 512, 1024, 2048 or 4096", device.mtu));
  }
}

template <typename Output, typename Value>
gaspi_return_t answer(Output* output, Value value, const char* call = __builtin_FUNCTION()) {
  return guarded([&] { return give(output, value); }, call);
}

}  // namespace

gaspi_config_t current_config() {
  const std::lock_guard lock(config_mutex);
  return config;
}

void freeze_config(bool frozen) {
  const std::lock_guard lock(config_mutex);
  config_frozen = frozen;
}

Limits limits_of(const gaspi_config_t& from) {
  return {.queue_entries = from.queue_size_max,
          .initial_queues = from.queue_num,
          .groups = from.group_max,
          .segments = from.segment_max,
          .notifications = from.notification_num,
          .list_items = from.rw_list_elem_max,
          .passive_sends = from.passive_queue_size_max,
          .transfer_bytes = from.transfer_size_max,
          .passive_bytes = from.passive_transfer_size_max,
          .reduction_elements = from.allreduce_elem_max,
          .reduction_bytes =
              std::max(from.allreduce_buf_size, gaspi_size_t(8) * from.allreduce_elem_max)};
}

DevicePreferences device_preferences_of(const gaspi_config_t& from) {
  const auto& device = from.dev_config.params.ib;
  return {device.netdev_id, device.mtu, device.port_check != 0};
}

std::string preferred_network_of(const gaspi_config_t& from) {
  if (from.network == GASPI_IB) return {};
  return from.network == GASPI_ROCE ? "roce" : "ofi";
}

}  // namespace gasket

using namespace gasket;

gaspi_return_t pgaspi_config_get(gaspi_config_t* output) {
  return answer(output, current_config());
}
GASKET_EXPORT(gaspi_config_get);

gaspi_return_t pgaspi_config_set(gaspi_config_t new_config) {
  return guarded([&] {
    const std::lock_guard lock(config_mutex);
    if (config_frozen) return Status::already_initialized;
    validate(new_config);
    config = new_config;
    config.user_net = new_config.network == GASPI_ROCE ? 1 : 0;
    return Status::success;
  });
}
GASKET_EXPORT(gaspi_config_set);

gaspi_return_t pgaspi_version(float* version) { return answer(version, 1.6F); }
GASKET_EXPORT(gaspi_version);

gaspi_return_t pgaspi_group_max(gaspi_number_t* group_max) {
  return answer(group_max, current_config().group_max);
}
GASKET_EXPORT(gaspi_group_max);

gaspi_return_t pgaspi_segment_max(gaspi_number_t* segment_max) {
  return answer(segment_max, current_config().segment_max);
}
GASKET_EXPORT(gaspi_segment_max);

gaspi_return_t pgaspi_queue_max(gaspi_number_t* queue_max) { return answer(queue_max, kMaxQueues); }
GASKET_EXPORT(gaspi_queue_max);

gaspi_return_t pgaspi_queue_size_max(gaspi_number_t* queue_size_max) {
  return answer(queue_size_max, current_config().queue_size_max);
}
GASKET_EXPORT(gaspi_queue_size_max);

gaspi_return_t pgaspi_transfer_size_min(gaspi_size_t* size) { return answer(size, 0); }
GASKET_EXPORT(gaspi_transfer_size_min);

gaspi_return_t pgaspi_transfer_size_max(gaspi_size_t* size) {
  return answer(size, current_config().transfer_size_max);
}
GASKET_EXPORT(gaspi_transfer_size_max);

gaspi_return_t pgaspi_notification_num(gaspi_number_t* notification_num) {
  return answer(notification_num, current_config().notification_num);
}
GASKET_EXPORT(gaspi_notification_num);

gaspi_return_t pgaspi_passive_transfer_size_min(gaspi_size_t* size) { return answer(size, 1); }
GASKET_EXPORT(gaspi_passive_transfer_size_min);

gaspi_return_t pgaspi_passive_transfer_size_max(gaspi_size_t* size) {
  return answer(size, current_config().passive_transfer_size_max);
}
GASKET_EXPORT(gaspi_passive_transfer_size_max);

gaspi_return_t pgaspi_atomic_max(gaspi_atomic_value_t* max_value) {
  return answer(max_value, UINT64_MAX);
}
GASKET_EXPORT(gaspi_atomic_max);

gaspi_return_t pgaspi_allreduce_buf_size(gaspi_size_t* buf_size) {
  return answer(buf_size, limits_of(current_config()).reduction_bytes);
}
GASKET_EXPORT(gaspi_allreduce_buf_size);

gaspi_return_t pgaspi_allreduce_elem_max(gaspi_number_t* elem_max) {
  return answer(elem_max, current_config().allreduce_elem_max);
}
GASKET_EXPORT(gaspi_allreduce_elem_max);

gaspi_return_t pgaspi_rw_list_elem_max(gaspi_number_t* elem_max) {
  return answer(elem_max, current_config().rw_list_elem_max);
}
GASKET_EXPORT(gaspi_rw_list_elem_max);

gaspi_return_t pgaspi_build_infrastructure(gaspi_number_t* build) {
  return answer(build, current_config().build_infrastructure);
}
GASKET_EXPORT(gaspi_build_infrastructure);
