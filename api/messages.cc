// Atomics, passive communication and active messages.
#include "api/entry.h"
#include "api/statistics.h"
#include "runtime/runtime.h"

using namespace gasket;

static_assert(GASPIX_HANDLER_COUNT == ActiveMessages::kHandlerCount);

namespace {

[[gnu::noinline]] gaspi_return_t update_generally(Rank rank, AtomicOperation operation,
                                                  gaspi_atomic_value_t* old_value,
                                                  gaspi_timeout_t timeout, const char* call) {
  return with_runtime(
      [&](Runtime& runtime) {
        if (old_value == nullptr) return Status::null_pointer;
        return counted(Counter::atomics,
                       runtime.atomics.perform(rank, operation, *old_value, timeout));
      },
      call);
}

[[gnu::always_inline]] inline gaspi_return_t update(Rank rank, const AtomicOperation& operation,
                                                    gaspi_atomic_value_t* old_value,
                                                    gaspi_timeout_t timeout,
                                                    const char* call = __builtin_FUNCTION()) {
  return directly_or_generally(
      [&] [[gnu::always_inline]] (Runtime& runtime, ThreadSlot& thread) {
        return old_value != nullptr &&
               runtime.atomics.try_directly(thread, rank, operation, *old_value);
      },
      [&] [[gnu::always_inline]] () {
        return update_generally(rank, operation, old_value, timeout, call);
      },
      call);
}

}  // namespace

gaspi_return_t pgaspi_atomic_fetch_add(gaspi_segment_id_t segment_id, gaspi_offset_t offset,
                                       gaspi_rank_t rank, gaspi_atomic_value_t val_add,
                                       gaspi_atomic_value_t* val_old, gaspi_timeout_t timeout_ms) {
  return update(rank, {{segment_id, 0}, offset, false, val_add, 0}, val_old, timeout_ms);
}
GASKET_EXPORT(gaspi_atomic_fetch_add);

gaspi_return_t pgaspi_atomic_compare_swap(gaspi_segment_id_t segment_id, gaspi_offset_t offset,
                                          gaspi_rank_t rank, gaspi_atomic_value_t comparator,
                                          gaspi_atomic_value_t val_new,
                                          gaspi_atomic_value_t* val_old,
                                          gaspi_timeout_t timeout_ms) {
  return update(rank, {{segment_id, 0}, offset, true, val_new, comparator}, val_old, timeout_ms);
}
GASKET_EXPORT(gaspi_atomic_compare_swap);

gaspi_return_t pgaspi_passive_send(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                                   gaspi_rank_t rank, gaspi_size_t size,
                                   gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    return counted(
        Counter::passive_sends,
        runtime.passive.send({segment_id_local, offset_local, size}, rank, Deadline(timeout_ms)));
  });
}
GASKET_EXPORT(gaspi_passive_send);

gaspi_return_t pgaspi_passive_receive(gaspi_segment_id_t segment_id_local,
                                      gaspi_offset_t offset_local, gaspi_rank_t* rem_rank,
                                      gaspi_size_t size, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rem_rank == nullptr) return Status::null_pointer;
    Rank sender = 0;
    const Status status = runtime.passive.receive({segment_id_local, offset_local, size}, sender,
                                                  Deadline(timeout_ms));
    if (status == Status::success) *rem_rank = gaspi_rank_t(sender);
    return counted(Counter::passive_receives, status);
  });
}
GASKET_EXPORT(gaspi_passive_receive);

gaspi_return_t pgaspi_passive_queue_purge(gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    runtime.passive.purge();
    return runtime.membership.repair_links(Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_passive_queue_purge);

gaspi_return_t pgaspix_handler_set(gaspi_number_t handler_id, gaspix_handler_t handler,
                                   void* state) {
  return with_runtime([&](Runtime& runtime) {
    return runtime.active_messages.set_handler(handler_id, handler, state);
  });
}
GASKET_EXPORT(gaspix_handler_set);

gaspi_return_t pgaspix_message_size_max(gaspi_size_t* size) {
  return with_runtime(
      [&](Runtime& runtime) { return give(size, runtime.active_messages.max_size()); });
}
GASKET_EXPORT(gaspix_message_size_max);

gaspi_return_t pgaspix_send(gaspi_rank_t rank, gaspi_number_t handler_id, const void* data,
                            gaspi_size_t size, gaspi_queue_id_t queue) {
  return with_runtime([&](Runtime& runtime) {
    return runtime.active_messages.send(rank, handler_id,
                                        {static_cast<const std::byte*>(data), size}, queue);
  });
}
GASKET_EXPORT(gaspix_send);

gaspi_return_t pgaspix_reply(gaspi_rank_t rank, gaspi_number_t handler_id, const void* data,
                             gaspi_size_t size) {
  return with_runtime([&](Runtime& runtime) {
    return runtime.active_messages.reply(rank, handler_id,
                                         {static_cast<const std::byte*>(data), size});
  });
}
GASKET_EXPORT(gaspix_reply);
