// What the Fortran modules call where their arguments are not those of the C function. Above all,
// GPI-2's Fortran programs pass timeouts as 32-bit integers, which must be widened.
#include <algorithm>
#include <climits>

#include "api/export.h"

namespace {

gaspi_timeout_t widen(int timeout) { return timeout < 0 ? GASPI_BLOCK : gaspi_timeout_t(timeout); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

gaspi_return_t gaspix_fortran_proc_init(int timeout) { return gaspi_proc_init(widen(timeout)); }

gaspi_return_t gaspix_fortran_proc_term(int timeout) { return gaspi_proc_term(widen(timeout)); }

gaspi_return_t gaspix_fortran_proc_kill(gaspi_rank_t rank, int timeout) {
  return gaspi_proc_kill(rank, widen(timeout));
}

gaspi_return_t gaspix_fortran_proc_ping(gaspi_rank_t rank, int timeout) {
  return gaspi_proc_ping(rank, widen(timeout));
}

gaspi_return_t gaspix_fortran_connect(gaspi_rank_t rank, int timeout) {
  return gaspi_connect(rank, widen(timeout));
}

gaspi_return_t gaspix_fortran_disconnect(gaspi_rank_t rank, int timeout) {
  return gaspi_disconnect(rank, widen(timeout));
}

gaspi_return_t gaspix_fortran_group_commit(gaspi_group_t group, int timeout) {
  return gaspi_group_commit(group, widen(timeout));
}

gaspi_return_t gaspix_fortran_segment_register(gaspi_segment_id_t segment, gaspi_rank_t rank,
                                               int timeout) {
  return gaspi_segment_register(segment, rank, widen(timeout));
}

gaspi_return_t gaspix_fortran_segment_create(gaspi_segment_id_t segment, gaspi_size_t size,
                                             gaspi_group_t group, int timeout, long policy) {
  return gaspi_segment_create(segment, size, group, widen(timeout), gaspi_alloc_t(policy));
}

gaspi_return_t gaspix_fortran_segment_use(gaspi_segment_id_t segment, void* memory,
                                          gaspi_size_t size, gaspi_group_t group, int timeout,
                                          gaspi_memory_description_t description) {
  return gaspi_segment_use(segment, memory, size, group, widen(timeout), description);
}

gaspi_return_t gaspix_fortran_write(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                    gaspi_rank_t rank, gaspi_segment_id_t remote,
                                    gaspi_offset_t remote_offset, gaspi_size_t size,
                                    gaspi_queue_id_t queue, int timeout) {
  return gaspi_write(local, local_offset, rank, remote, remote_offset, size, queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_read(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                   gaspi_rank_t rank, gaspi_segment_id_t remote,
                                   gaspi_offset_t remote_offset, gaspi_size_t size,
                                   gaspi_queue_id_t queue, int timeout) {
  return gaspi_read(local, local_offset, rank, remote, remote_offset, size, queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_notify(gaspi_segment_id_t segment, gaspi_rank_t rank,
                                     gaspi_notification_id_t id, gaspi_notification_t value,
                                     gaspi_queue_id_t queue, int timeout) {
  return gaspi_notify(segment, rank, id, value, queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_write_notify(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                           gaspi_rank_t rank, gaspi_segment_id_t remote,
                                           gaspi_offset_t remote_offset, gaspi_size_t size,
                                           gaspi_notification_id_t id, gaspi_notification_t value,
                                           gaspi_queue_id_t queue, int timeout) {
  return gaspi_write_notify(local, local_offset, rank, remote, remote_offset, size, id, value,
                            queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_read_notify(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                          gaspi_rank_t rank, gaspi_segment_id_t remote,
                                          gaspi_offset_t remote_offset, gaspi_size_t size,
                                          gaspi_notification_id_t id, gaspi_queue_id_t queue,
                                          int timeout) {
  return gaspi_read_notify(local, local_offset, rank, remote, remote_offset, size, id, queue,
                           widen(timeout));
}

gaspi_return_t gaspix_fortran_write_list(gaspi_number_t num, gaspi_segment_id_t* local,
                                         gaspi_offset_t* local_offset, gaspi_rank_t rank,
                                         gaspi_segment_id_t* remote, gaspi_offset_t* remote_offset,
                                         gaspi_size_t* size, gaspi_queue_id_t queue, int timeout) {
  return gaspi_write_list(num, local, local_offset, rank, remote, remote_offset, size, queue,
                          widen(timeout));
}

gaspi_return_t gaspix_fortran_read_list(gaspi_number_t num, gaspi_segment_id_t* local,
                                        gaspi_offset_t* local_offset, gaspi_rank_t rank,
                                        gaspi_segment_id_t* remote, gaspi_offset_t* remote_offset,
                                        gaspi_size_t* size, gaspi_queue_id_t queue, int timeout) {
  return gaspi_read_list(num, local, local_offset, rank, remote, remote_offset, size, queue,
                         widen(timeout));
}

gaspi_return_t gaspix_fortran_write_list_notify(
    gaspi_number_t num, gaspi_segment_id_t* local, gaspi_offset_t* local_offset, gaspi_rank_t rank,
    gaspi_segment_id_t* remote, gaspi_offset_t* remote_offset, gaspi_size_t* size,
    gaspi_segment_id_t notified, gaspi_notification_id_t id, gaspi_notification_t value,
    gaspi_queue_id_t queue, int timeout) {
  return gaspi_write_list_notify(num, local, local_offset, rank, remote, remote_offset, size,
                                 notified, id, value, queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_read_list_notify(
    gaspi_number_t num, gaspi_segment_id_t* local, gaspi_offset_t* local_offset, gaspi_rank_t rank,
    gaspi_segment_id_t* remote, gaspi_offset_t* remote_offset, gaspi_size_t* size,
    gaspi_segment_id_t notified, gaspi_notification_id_t id, gaspi_queue_id_t queue, int timeout) {
  return gaspi_read_list_notify(num, local, local_offset, rank, remote, remote_offset, size,
                                notified, id, queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_notify_waitsome(gaspi_segment_id_t segment,
                                              gaspi_notification_id_t begin, gaspi_number_t num,
                                              gaspi_notification_id_t* first, int timeout) {
  return gaspi_notify_waitsome(segment, begin, num, first, widen(timeout));
}

gaspi_return_t gaspix_fortran_wait(gaspi_queue_id_t queue, int timeout) {
  return gaspi_wait(queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_queue_create(gaspi_queue_id_t* queue, int timeout) {
  return gaspi_queue_create(queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_queue_purge(gaspi_queue_id_t queue, int timeout) {
  return gaspi_queue_purge(queue, widen(timeout));
}

gaspi_return_t gaspix_fortran_passive_send(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                           gaspi_rank_t rank, gaspi_size_t size, int timeout) {
  return gaspi_passive_send(segment, offset, rank, size, widen(timeout));
}

gaspi_return_t gaspix_fortran_passive_receive(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                              gaspi_rank_t* sender, gaspi_size_t size,
                                              int timeout) {
  return gaspi_passive_receive(segment, offset, sender, size, widen(timeout));
}

gaspi_return_t gaspix_fortran_passive_queue_purge(int timeout) {
  return gaspi_passive_queue_purge(widen(timeout));
}

gaspi_return_t gaspix_fortran_atomic_fetch_add(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                               gaspi_rank_t rank, gaspi_atomic_value_t addend,
                                               gaspi_atomic_value_t* old, int timeout) {
  return gaspi_atomic_fetch_add(segment, offset, rank, addend, old, widen(timeout));
}

gaspi_return_t gaspix_fortran_atomic_compare_swap(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                                  gaspi_rank_t rank, gaspi_atomic_value_t expected,
                                                  gaspi_atomic_value_t desired,
                                                  gaspi_atomic_value_t* old, int timeout) {
  return gaspi_atomic_compare_swap(segment, offset, rank, expected, desired, old, widen(timeout));
}

gaspi_return_t gaspix_fortran_barrier(gaspi_group_t group, int timeout) {
  return gaspi_barrier(group, widen(timeout));
}

gaspi_return_t gaspix_fortran_allreduce(void* send, void* receive, gaspi_number_t num,
                                        gaspi_operation_t operation, gaspi_datatype_t type,
                                        gaspi_group_t group, int timeout) {
  return gaspi_allreduce(send, receive, num, operation, type, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_allreduce_user(void* send, void* receive, gaspi_number_t num,
                                             gaspi_size_t element_size,
                                             gaspi_reduce_operation_t operation, void* state,
                                             gaspi_group_t group, int timeout) {
  return gaspi_allreduce_user(send, receive, num, element_size, operation, state, group,
                              widen(timeout));
}

// Fortran has no unsigned rank, so GASPIX_ALL_RANKS arrives as -1.
gaspi_return_t gaspix_fortran_flush(gaspi_queue_id_t queue, short rank, int timeout) {
  return gaspix_flush(queue, gaspi_rank_t(rank), widen(timeout));
}

gaspi_return_t gaspix_fortran_segment_map(gaspi_segment_id_t segment, gaspi_rank_t rank,
                                          gaspi_pointer_t* pointer, int timeout) {
  return gaspix_segment_map(segment, rank, pointer, widen(timeout));
}

gaspi_return_t gaspix_fortran_broadcast(void* buffer, gaspi_size_t size, gaspi_rank_t root,
                                        gaspi_group_t group, int timeout) {
  return gaspix_broadcast(buffer, size, root, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_allgather(const void* send, void* receive, gaspi_size_t size,
                                        gaspi_group_t group, int timeout) {
  return gaspix_allgather(send, receive, size, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_allgatherv(const void* send, void* receive, const gaspi_size_t* sizes,
                                         const gaspi_offset_t* offsets, gaspi_group_t group,
                                         int timeout) {
  return gaspix_allgatherv(send, receive, sizes, offsets, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_alltoall(const void* send, void* receive, gaspi_size_t size,
                                       gaspi_group_t group, int timeout) {
  return gaspix_alltoall(send, receive, size, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_alltoallv(const void* send, const gaspi_size_t* send_sizes,
                                        const gaspi_offset_t* send_offsets, void* receive,
                                        const gaspi_size_t* receive_sizes,
                                        const gaspi_offset_t* receive_offsets, gaspi_group_t group,
                                        int timeout) {
  return gaspix_alltoallv(send, send_sizes, send_offsets, receive, receive_sizes, receive_offsets,
                          group, widen(timeout));
}

gaspi_return_t gaspix_fortran_allreduce_long(const void* send, void* receive, gaspi_size_t count,
                                             gaspi_operation_t operation, gaspi_datatype_t datatype,
                                             gaspi_group_t group, int timeout) {
  return gaspix_allreduce(send, receive, count, operation, datatype, group, widen(timeout));
}

gaspi_return_t gaspix_fortran_cart_create(gaspi_group_t group, gaspi_number_t num_dims,
                                          const int* dims, const int* periodic,
                                          const gaspix_stencil_t* stencil, gaspix_cart_t* cart,
                                          int timeout) {
  return gaspix_cart_create(group, num_dims, dims, periodic, stencil, cart, widen(timeout));
}

gaspi_return_t gaspix_fortran_time_get(long* milliseconds) {
  gaspi_time_t time = 0;
  const gaspi_return_t result = gaspi_time_get(&time);
  *milliseconds = long(time);
  return result;
}

gaspi_return_t gaspix_fortran_statistic_counter_get(gaspi_statistic_counter_t counter,
                                                    gaspi_number_t argument, int* value) {
  unsigned long count = 0;
  const gaspi_return_t result = gaspi_statistic_counter_get(counter, argument, &count);
  if (result == GASPI_SUCCESS) *value = int(std::min<unsigned long>(count, INT_MAX));
  return result;
}

gaspi_return_t gaspix_fortran_print_affinity_mask() {
  gaspi_print_affinity_mask();
  return GASPI_SUCCESS;
}

void gaspix_fortran_printf(const char* text) { gaspi_printf("%s", text); }

void gaspix_fortran_printf_to(gaspi_rank_t rank, const char* text) {
  gaspi_printf_to(rank, "%s", text);
}
}
#pragma GCC visibility pop
