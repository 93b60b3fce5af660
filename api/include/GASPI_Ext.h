/** @file
 * GPI-2's extensions to the standard.
 */
#ifndef GPI2_EXT_H
#define GPI2_EXT_H

#include "GASPI.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Gives 1 between gaspi_proc_init() and gaspi_proc_term(), else 0. */
gaspi_return_t gaspi_initialized(gaspi_number_t* initialized);

/** Gives this rank's position among the ranks of its host. */
gaspi_return_t gaspi_proc_local_rank(gaspi_rank_t* local_rank);

/** Gives the number of ranks on this host. */
gaspi_return_t gaspi_proc_local_num(gaspi_rank_t* local_num);

/** Waits for an answer from a rank's service thread. Fails if the rank is gone. */
gaspi_return_t gaspi_proc_ping(gaspi_rank_t rank, gaspi_timeout_t timeout_ms);

/** Gives the rate of gaspi_time_ticks(), in MHz. */
gaspi_return_t gaspi_cpu_frequency(gaspi_float* cpu_mhz);

/** Prints to the gaspi_logger on rank 0's host, or to stdout if none listens. */
void gaspi_printf(const char* fmt, ...);

/** Like gaspi_printf(), to the logger on the host of `rank`. */
void gaspi_printf_to(gaspi_rank_t rank, const char* fmt, ...);

/** Prints the CPUs that the calling thread may run on, through gaspi_printf(). */
void gaspi_print_affinity_mask(void);

/** Gives the NUMA node that `gaspi_run -N` bound this rank to. Fails without that option. */
gaspi_return_t gaspi_numa_socket(gaspi_uchar* socket);

/** Binds the calling thread to the CPUs of a NUMA node. */
gaspi_return_t gaspi_set_socket_affinity(gaspi_uchar socket);

/** Returns the text of a return value. It stays the library's. */
gaspi_string_t gaspi_error_str(gaspi_return_t error_code);

/** Gives the lowest segment id that is free on this rank. */
gaspi_return_t gaspi_segment_avail_local(gaspi_segment_id_t* avail_seg_id);

/** Gives the size of a segment of this rank, or of one that `rank` has registered here. */
gaspi_return_t gaspi_segment_size(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                  gaspi_size_t* size);

/** Gives the most items of a list. */
gaspi_return_t gaspi_rw_list_elem_max(gaspi_number_t* elem_max);

/** Prints every counter that is not 0 to stdout. */
void gaspi_statistic_print_counters(void);

/** Pauses the CPU for a moment, inside a loop that polls. */
void gaspi_delay(void);

#ifdef __cplusplus
}
#endif

#endif
