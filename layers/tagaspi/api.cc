// The C entry points: find the layer, call it, and turn exceptions into return values.
#pragma GCC visibility push(default)
#include "TAGASPI.h"
#pragma GCC visibility pop

#include "layers/tagaspi/layer.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::tagaspi {
namespace {

// Not destroyed at exit, when the tasking runtime may be gone and tasks must not be released.
std::atomic<Layer*> the_layer{nullptr};

template <typename Body>
gaspi_return_t guarded(const char* call, Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return GASPI_ERR_MEMALLOC;  // a message would need memory too
  } catch (const std::exception& error) {
    report(text("{}: {}", call, error.what()));
    return gaspi_return_t(status_of(error));
  }
}

template <typename Body>
gaspi_return_t with_layer(const char* call, Body body) {
  Layer* const layer = the_layer.load(std::memory_order_acquire);
  if (layer == nullptr) return GASPI_ERR_NOINIT;
  return guarded(call, [&] { return body(*layer); });
}

gaspi_return_t post_single(const char* call, gaspi_operation_type_t operation,
                           gaspi_segment_id_t local, gaspi_offset_t local_offset, gaspi_rank_t rank,
                           gaspi_segment_id_t remote, gaspi_offset_t remote_offset,
                           gaspi_size_t size, gaspi_notification_id_t id,
                           gaspi_notification_t value, gaspi_queue_id_t queue) {
  return with_layer(call, [&](Layer& layer) {
    return layer.post(rank, queue, [&](gaspi_tag_t tag) {
      return gaspi_operation_submit(operation, tag, local, local_offset, rank, remote,
                                    remote_offset, size, id, value, queue, GASPI_BLOCK);
    });
  });
}

gaspi_return_t post_list(const char* call, gaspi_operation_type_t operation, gaspi_number_t count,
                         gaspi_segment_id_t* local, gaspi_offset_t* local_offsets,
                         gaspi_rank_t rank, gaspi_segment_id_t* remote,
                         gaspi_offset_t* remote_offsets, gaspi_size_t* sizes,
                         gaspi_segment_id_t notified, gaspi_notification_id_t id,
                         gaspi_notification_t value, gaspi_queue_id_t queue) {
  return with_layer(call, [&](Layer& layer) {
    return layer.post(rank, queue, [&](gaspi_tag_t tag) {
      return gaspi_operation_list_submit(operation, tag, count, local, local_offsets, rank, remote,
                                         remote_offsets, sizes, notified, id, value, queue,
                                         GASPI_BLOCK);
    });
  });
}

}  // namespace
}  // namespace gasket::tagaspi

using namespace gasket::tagaspi;

gaspi_return_t tagaspi_proc_init(gaspi_timeout_t timeout_ms) {
  return guarded(__func__, [&] {
    const PollingPeriod period = polling_period_from_environment();
    Binding* const alpi = find_alpi();
    const gaspi_return_t result = gaspi_proc_init(timeout_ms);
    if (result == GASPI_SUCCESS) delete the_layer.exchange(new Layer(alpi, period));
    return result;
  });
}

gaspi_return_t tagaspi_proc_term(gaspi_timeout_t timeout_ms) {
  return with_layer(__func__, [&](Layer& layer) {
    const gasket::Deadline deadline(timeout_ms);
    if (!layer.finish(deadline)) return GASPI_TIMEOUT;
    const gaspi_return_t result =
        gaspi_proc_term(deadline.is_never() ? GASPI_BLOCK : deadline.poll_timeout());
    if (result == GASPI_TIMEOUT) return result;
    const std::unique_ptr<Layer> last(the_layer.exchange(nullptr));
    return last->failures().count() > 0 ? GASPI_ERROR : result;
  });
}

gaspi_return_t tagaspi_write(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                             gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                             gaspi_offset_t offset_remote, gaspi_size_t size,
                             gaspi_queue_id_t queue) {
  return post_single(__func__, GASPI_OP_WRITE, segment_id_local, offset_local, rank,
                     segment_id_remote, offset_remote, size, 0, 0, queue);
}

gaspi_return_t tagaspi_read(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                            gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                            gaspi_offset_t offset_remote, gaspi_size_t size,
                            gaspi_queue_id_t queue) {
  return post_single(__func__, GASPI_OP_READ, segment_id_local, offset_local, rank,
                     segment_id_remote, offset_remote, size, 0, 0, queue);
}

gaspi_return_t tagaspi_notify(gaspi_segment_id_t segment_id_remote, gaspi_rank_t rank,
                              gaspi_notification_id_t notification_id,
                              gaspi_notification_t notification_value, gaspi_queue_id_t queue) {
  return post_single(__func__, GASPI_OP_NOTIFY, 0, 0, rank, segment_id_remote, 0, 0,
                     notification_id, notification_value, queue);
}

gaspi_return_t tagaspi_write_notify(gaspi_segment_id_t segment_id_local,
                                    gaspi_offset_t offset_local, gaspi_rank_t rank,
                                    gaspi_segment_id_t segment_id_remote,
                                    gaspi_offset_t offset_remote, gaspi_size_t size,
                                    gaspi_notification_id_t notification_id,
                                    gaspi_notification_t notification_value,
                                    gaspi_queue_id_t queue) {
  return post_single(__func__, GASPI_OP_WRITE_NOTIFY, segment_id_local, offset_local, rank,
                     segment_id_remote, offset_remote, size, notification_id, notification_value,
                     queue);
}

gaspi_return_t tagaspi_write_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                  gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                  gaspi_segment_id_t* segment_id_remote,
                                  gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                  gaspi_queue_id_t queue) {
  return post_list(__func__, GASPI_OP_WRITE_LIST, num, segment_id_local, offset_local, rank,
                   segment_id_remote, offset_remote, size, 0, 0, 0, queue);
}

gaspi_return_t tagaspi_read_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                 gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                 gaspi_segment_id_t* segment_id_remote,
                                 gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                 gaspi_queue_id_t queue) {
  return post_list(__func__, GASPI_OP_READ_LIST, num, segment_id_local, offset_local, rank,
                   segment_id_remote, offset_remote, size, 0, 0, 0, queue);
}

gaspi_return_t tagaspi_write_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                         gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                         gaspi_segment_id_t* segment_id_remote,
                                         gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                         gaspi_segment_id_t segment_id_notification,
                                         gaspi_notification_id_t notification_id,
                                         gaspi_notification_t notification_value,
                                         gaspi_queue_id_t queue) {
  return post_list(__func__, GASPI_OP_WRITE_LIST_NOTIFY, num, segment_id_local, offset_local, rank,
                   segment_id_remote, offset_remote, size, segment_id_notification, notification_id,
                   notification_value, queue);
}

gaspi_return_t tagaspi_notify_async_wait(gaspi_segment_id_t segment_id_local,
                                         gaspi_notification_id_t notification_id,
                                         gaspi_notification_t* old_notification_value) {
  return with_layer(__func__, [&](Layer& layer) {
    return layer.await(segment_id_local, notification_id, 1, old_notification_value);
  });
}

gaspi_return_t tagaspi_notify_async_waitall(gaspi_segment_id_t segment_id_local,
                                            gaspi_notification_id_t notification_begin,
                                            gaspi_number_t num,
                                            gaspi_notification_t old_notification_values[]) {
  return with_layer(__func__, [&](Layer& layer) {
    return layer.await(segment_id_local, notification_begin, num, old_notification_values);
  });
}

gaspi_return_t tagaspi_queue_group_create(gaspi_queue_group_id_t queue_group,
                                          gaspi_queue_id_t queue_begin, gaspi_number_t queue_num,
                                          gaspi_queue_group_policy_t policy) {
  return with_layer(__func__, [&](Layer& layer) {
    return layer.queue_groups().create(queue_group, queue_begin, queue_num, policy);
  });
}

gaspi_return_t tagaspi_queue_group_delete(gaspi_queue_group_id_t queue_group) {
  return with_layer(__func__,
                    [&](Layer& layer) { return layer.queue_groups().remove(queue_group); });
}

gaspi_return_t tagaspi_queue_group_get_queue(gaspi_queue_group_id_t queue_group,
                                             gaspi_queue_id_t* queue) {
  return with_layer(__func__, [&](Layer& layer) {
    return queue ? layer.queue_groups().pick(queue_group, *queue) : GASPI_ERR_NULLPTR;
  });
}

gaspi_return_t tagaspi_queue_group_max(gaspi_number_t* queue_group_max) {
  if (queue_group_max == nullptr) return GASPI_ERR_NULLPTR;
  *queue_group_max = QueueGroups::kMax;
  return GASPI_SUCCESS;
}

gaspi_return_t tagaspix_task_begin(uintptr_t event) {
  return guarded(__func__, [&] {
    begin_detached_task(event);
    return GASPI_SUCCESS;
  });
}

gaspi_return_t tagaspix_task_end() {
  return guarded(__func__, [] {
    end_detached_task();
    return GASPI_SUCCESS;
  });
}

gaspi_return_t tagaspix_failure_count(gaspi_number_t* count) {
  return with_layer(__func__, [&](Layer& layer) {
    if (count == nullptr) return GASPI_ERR_NULLPTR;
    *count = layer.failures().count();
    return GASPI_SUCCESS;
  });
}

gaspi_return_t tagaspix_failure_acknowledge() {
  return with_layer(__func__, [](Layer& layer) {
    layer.failures().acknowledge();
    return GASPI_SUCCESS;
  });
}

// Fortran's timeouts have 32 bits, and its GASPI_BLOCK is -1.
extern "C" [[gnu::visibility("default")]] gaspi_return_t tagaspix_fortran_proc_init(int timeout) {
  return tagaspi_proc_init(timeout < 0 ? GASPI_BLOCK : timeout);
}

extern "C" [[gnu::visibility("default")]] gaspi_return_t tagaspix_fortran_proc_term(int timeout) {
  return tagaspi_proc_term(timeout < 0 ? GASPI_BLOCK : timeout);
}
