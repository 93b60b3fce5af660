/* Preloaded by the test: makes transfers lose their last byte, which gaspi_bench must notice. */
#define _GNU_SOURCE
#include <dlfcn.h>

#pragma GCC visibility push(default)
#include <GASPIX.h>

#define REAL(call) ((__typeof__(call)*)dlsym(RTLD_NEXT, #call))

gaspi_return_t gaspi_write(gaspi_segment_id_t local, gaspi_offset_t from, gaspi_rank_t rank,
                           gaspi_segment_id_t remote, gaspi_offset_t to, gaspi_size_t size,
                           gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  return REAL(gaspi_write)(local, from, rank, remote, to, size - 1, queue, timeout);
}

gaspi_return_t gaspi_read(gaspi_segment_id_t local, gaspi_offset_t to, gaspi_rank_t rank,
                          gaspi_segment_id_t remote, gaspi_offset_t from, gaspi_size_t size,
                          gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  return REAL(gaspi_read)(local, to, rank, remote, from, size - 1, queue, timeout);
}

gaspi_return_t gaspix_alltoall(const void* send, void* receive, gaspi_size_t size,
                               gaspi_group_t group, gaspi_timeout_t timeout) {
  return REAL(gaspix_alltoall)(send, receive, size - 1, group, timeout);
}
