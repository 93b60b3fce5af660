/** @file
 * GPI-2's team of threads. Any thread may call GASPI, so new programs have no need of it.
 */
#ifndef GASPI_THREADS_H
#define GASPI_THREADS_H

#include "GASPI.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Gives the number of CPUs that the calling thread may run on. */
gaspi_return_t gaspi_threads_get_num_cores(gaspi_int* cores);

/** Sets up a team of one thread for each such CPU, and gives its size. It starts no thread. */
gaspi_return_t gaspi_threads_init(gaspi_int* num);

/** Sets up a team of the given size, the caller included. Fails if there is one already. */
gaspi_return_t gaspi_threads_init_user(unsigned int use_nr_of_threads);

/** Dissolves the team. Threads that still run are left alone. */
gaspi_return_t gaspi_threads_term(void);

/** Starts a detached thread. */
gaspi_return_t gaspi_threads_run(void* (*function)(void*), void* arg);

/** Gives the calling thread the team's next id, counted from 0. */
gaspi_return_t gaspi_threads_register(gaspi_int* tid);

/** Gives the calling thread's id, or -1 if it has not registered with this team. */
gaspi_return_t gaspi_threads_get_tid(gaspi_int* tid);

/** Gives the team's size. */
gaspi_return_t gaspi_threads_get_total(gaspi_int* num);

/** Waits until as many threads as the team has have called it. */
void gaspi_threads_sync(void);

/** Like gaspi_threads_sync(), with one gaspi_barrier() on `group` before the threads go on. Every
 * thread gets that barrier's result. */
gaspi_return_t gaspi_threads_sync_all(gaspi_group_t group, gaspi_timeout_t timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
