#include <cstring>
#include <new>

#include "api/entry.h"
#include "api/flavour.h"
#include "runtime/base/error.h"
#include "runtime/config/log.h"

namespace gasket {
namespace {

struct Explanation {
  gaspi_return_t code;
  Status status;
  const char* text;
};

constexpr Explanation kExplanations[] = {
    {GASPI_ERROR, Status::error, "general error"},
    {GASPI_SUCCESS, Status::success, "success"},
    {GASPI_TIMEOUT, Status::timeout, "timeout"},
    {GASPI_ERR_EMFILE, Status::too_many_files, "too many open files"},
    {GASPI_ERR_ENV, Status::bad_environment, "wrong setting or unusable launcher"},
    {GASPI_ERR_SN_PORT, Status(GASPI_ERR_SN_PORT), "port in use"},
    {GASPI_ERR_CONFIG, Status::bad_config, "configuration value out of range"},
    {GASPI_ERR_NOINIT, Status::not_initialized, "not initialized"},
    {GASPI_ERR_INITED, Status::already_initialized, "already initialized"},
    {GASPI_ERR_NULLPTR, Status::null_pointer, "null pointer"},
    {GASPI_ERR_INV_SEGSIZE, Status::bad_segment_size, "invalid segment size"},
    {GASPI_ERR_INV_SEG, Status::bad_segment, "no such segment, or its id is taken"},
    {GASPI_ERR_INV_GROUP, Status::bad_group, "no such group, or it is in the wrong state"},
    {GASPI_ERR_INV_RANK, Status::bad_rank, "invalid rank"},
    {GASPI_ERR_INV_QUEUE, Status::bad_queue, "no such queue"},
    {GASPI_ERR_INV_LOC_OFF, Status::bad_local_offset, "local range outside its segment"},
    {GASPI_ERR_INV_REM_OFF, Status::bad_remote_offset, "remote range outside its segment"},
    {GASPI_ERR_INV_COMMSIZE, Status::bad_transfer_size, "invalid size for a transfer"},
    {GASPI_ERR_INV_NOTIF_VAL, Status::bad_notification_value, "notification value is 0"},
    {GASPI_ERR_INV_NOTIF_ID, Status::bad_notification_id, "no such notification"},
    {GASPI_ERR_INV_NUM, Status::bad_count, "count or choice out of range"},
    {GASPI_ERR_INV_SIZE, Status::bad_size, "invalid size for a collective"},
    {GASPI_ERR_MANY_SEG, Status::too_many_segments, "too many segments"},
    {GASPI_ERR_MANY_GRP, Status::too_many_groups, "too many groups"},
    {GASPI_QUEUE_FULL, Status::queue_full, "queue is full"},
    {GASPI_ERR_UNALIGN_OFF, Status::unaligned_offset, "atomic word not aligned to 8 bytes"},
    {GASPI_ERR_ACTIVE_COLL, Status::collective_active, "another collective is under way"},
    {GASPI_ERR_DEVICE, Status::device_failed, "transport failure"},
    {GASPI_ERR_SN, Status::control_failed, "control channel failure"},
    {GASPI_ERR_MEMALLOC, Status::out_of_memory, "not enough memory"},
};

constexpr bool statuses_are_return_codes() {
  for (const Explanation& one : kExplanations) {
    if (int(one.code) != int(one.status)) return false;
  }
  return true;
}
static_assert(statuses_are_return_codes());

const char* explain(int code) {
  for (const Explanation& one : kExplanations) {
    if (one.code == code) return one.text;
  }
  return "unknown return value";
}

// Under the name that the program calls, not the twin's.
void log_failure(const char* call, const char* cause) noexcept {
  try {
    log::error("{}: {}", call + 1, cause);
  } catch (const std::bad_alloc&) {
    // The return value still tells.
  }
}

}  // namespace

Status status_of_exception(const char* call) noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    drop_out_for_lack_of_memory();
    return Status::out_of_memory;
  } catch (const std::exception& error) {
    log_failure(call, error.what());
    return status_of(error);
  }
}

gaspi_return_t unsuccessful(const char* call, Status status) noexcept {
  const bool is_refusal = status >= Status::bad_config && status <= Status::collective_active &&
                          status != Status::queue_full;
  if (kFlavour.logs_refusals && is_refusal) log_failure(call, explain(int(status)));
  return gaspi_return_t(status);
}

}  // namespace gasket

gaspi_string_t pgaspi_error_str(gaspi_return_t error_code) {
  return const_cast<char*>(gasket::explain(error_code));
}
GASKET_EXPORT(gaspi_error_str);

gaspi_return_t pgaspi_print_error(gaspi_return_t error_code, gaspi_string_t* error_message) {
  return gasket::guarded([&] {
    if (error_message == nullptr) return gasket::Status::null_pointer;
    *error_message = ::strdup(gasket::explain(error_code));
    return *error_message != nullptr ? gasket::Status::success : gasket::Status::out_of_memory;
  });
}
GASKET_EXPORT(gaspi_print_error);
