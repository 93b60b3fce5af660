/** @file
 * Task-aware GASPI. A task posts communication and ends at once; the tasking runtime releases its
 * dependences when its buffers are free and the notifications that it awaits have arrived.
 *
 * The operations and waits must be called inside a task: one of an ALPI runtime such as OmpSs-2, or
 * an OpenMP task between tagaspix_task_begin() and tagaspix_task_end(). Elsewhere they return
 * GASPI_ERROR. A call that returns an error has posted nothing and does not hold the task.
 */
#ifndef TAGASPI_H
#define TAGASPI_H

#include <stdint.h>

#include "GASPI.h"

#ifdef __cplusplus
extern "C" {
#endif

/** In place of the address for a notification's value. */
#define GASPI_NOTIFICATION_IGNORE ((gaspi_notification_t*)0)

/** A queue group's id, chosen by the program. */
typedef unsigned char gaspi_queue_group_id_t;

/** How a queue group hands out its queues. */
typedef enum {
  GASPI_QUEUE_GROUP_POLICY_DEFAULT = 0, /**< Each in turn. */
  GASPI_QUEUE_GROUP_POLICY_CPU_RR = 1   /**< One for each CPU, not shared between NUMA nodes. */
} gaspi_queue_group_policy_t;

/** Call it in place of gaspi_proc_init(). */
gaspi_return_t tagaspi_proc_init(gaspi_timeout_t timeout_ms);

/** Call it in place of gaspi_proc_term(), when no task makes calls any more. It waits for posted
 * operations, and fails the notification waits that are left. Once it has left the job, it returns
 * GASPI_ERROR if there are failures that were never acknowledged. */
gaspi_return_t tagaspi_proc_term(gaspi_timeout_t timeout_ms);

/** @name Operations
 * Each is its gaspi_ namesake, and holds the calling task until it is complete on this side. They
 * wait while the queue is full, and return GASPI_ERROR for a rank that is known to be dead. */
/**@{*/

/** Holds the task until the source may be reused. */
gaspi_return_t tagaspi_write(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                             gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                             gaspi_offset_t offset_remote, gaspi_size_t size,
                             gaspi_queue_id_t queue);

/** Holds the task until the data has landed. */
gaspi_return_t tagaspi_read(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                            gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                            gaspi_offset_t offset_remote, gaspi_size_t size,
                            gaspi_queue_id_t queue);

/** Holds the task until the notification has left. */
gaspi_return_t tagaspi_notify(gaspi_segment_id_t segment_id_remote, gaspi_rank_t rank,
                              gaspi_notification_id_t notification_id,
                              gaspi_notification_t notification_value, gaspi_queue_id_t queue);

/** Holds the task until the source may be reused. */
gaspi_return_t tagaspi_write_notify(gaspi_segment_id_t segment_id_local,
                                    gaspi_offset_t offset_local, gaspi_rank_t rank,
                                    gaspi_segment_id_t segment_id_remote,
                                    gaspi_offset_t offset_remote, gaspi_size_t size,
                                    gaspi_notification_id_t notification_id,
                                    gaspi_notification_t notification_value,
                                    gaspi_queue_id_t queue);

/** Holds the task until all sources may be reused. The arrays are free when it returns. */
gaspi_return_t tagaspi_write_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                  gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                  gaspi_segment_id_t* segment_id_remote,
                                  gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                  gaspi_queue_id_t queue);

/** Holds the task until all the data has landed. */
gaspi_return_t tagaspi_read_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                 gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                 gaspi_segment_id_t* segment_id_remote,
                                 gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                 gaspi_queue_id_t queue);

/** Holds the task until all sources may be reused. */
gaspi_return_t tagaspi_write_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                         gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                         gaspi_segment_id_t* segment_id_remote,
                                         gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                         gaspi_segment_id_t segment_id_notification,
                                         gaspi_notification_id_t notification_id,
                                         gaspi_notification_t notification_value,
                                         gaspi_queue_id_t queue);

/**@}*/
/** @name Notification waits */
/**@{*/

/** Holds the calling task until a notification is set, then clears it and stores its value, or 0 if
 * the wait has failed. The address must stay valid until the task's successors run. */
gaspi_return_t tagaspi_notify_async_wait(gaspi_segment_id_t segment_id_local,
                                         gaspi_notification_id_t notification_id,
                                         gaspi_notification_t* old_notification_value);

/** Like tagaspi_notify_async_wait(), for all of `num` notifications. */
gaspi_return_t tagaspi_notify_async_waitall(gaspi_segment_id_t segment_id_local,
                                            gaspi_notification_id_t notification_begin,
                                            gaspi_number_t num,
                                            gaspi_notification_t old_notification_values[]);

/**@}*/
/** @name Queue groups
 * An id that is unknown, or taken, gives GASPI_ERR_INV_GROUP. */
/**@{*/

/** Makes a group of `queue_num` existing queues, from `queue_begin` on. */
gaspi_return_t tagaspi_queue_group_create(gaspi_queue_group_id_t queue_group,
                                          gaspi_queue_id_t queue_begin, gaspi_number_t queue_num,
                                          gaspi_queue_group_policy_t policy);

/** Frees a group's id. Its queues stay. */
gaspi_return_t tagaspi_queue_group_delete(gaspi_queue_group_id_t queue_group);

/** Gives one of a group's queues, by its policy. */
gaspi_return_t tagaspi_queue_group_get_queue(gaspi_queue_group_id_t queue_group,
                                             gaspi_queue_id_t* queue);

/** Gives the number of group ids: 16. */
gaspi_return_t tagaspi_queue_group_max(gaspi_number_t* queue_group_max);

/**@}*/
/** @name Gasket's extensions */
/**@{*/

/** Makes this thread's calls hold the OpenMP task whose `detach` clause gave `event`, an
 * omp_event_handle_t. The library fulfils the event. The task must be tied. */
gaspi_return_t tagaspix_task_begin(uintptr_t event);

/** Says that the task of the last tagaspix_task_begin() makes no more calls. Without it the event
 * is never fulfilled, so call it after an error too. */
gaspi_return_t tagaspix_task_end(void);

/** Gives the number of operations and waits that have failed after their call had returned, since
 * the last acknowledgement. A failure is counted before its task is released. */
gaspi_return_t tagaspix_failure_count(gaspi_number_t* count);

/** Sets that count to 0 and accepts the deaths known so far. A notification names no sender, so
 * from a rank's death until this call every wait for one that has not arrived fails. */
gaspi_return_t tagaspix_failure_acknowledge(void);

/**@}*/

#ifdef __cplusplus
}
#endif

#endif
