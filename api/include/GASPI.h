/** @file
 * The GASPI standard, with the signatures of GPI-2 1.6.
 *
 * Any thread may make any call. A timeout limits only the wait for others; a call that returns
 * GASPI_TIMEOUT is resumed, never duplicated, by repeating it with the same arguments. Arguments
 * are always checked, and a refused call moves no byte.
 */
#ifndef GASPI_H
#define GASPI_H

#include "GASPI_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** @name Configuration */
/**@{*/

/** Gives the configuration in force, or the one that gaspi_proc_init() will use. */
gaspi_return_t gaspi_config_get(gaspi_config_t* config);

/** Replaces the configuration, before gaspi_proc_init(). Values out of range are refused. */
gaspi_return_t gaspi_config_set(gaspi_config_t new_config);

/** Gives the version of GPI-2 whose interface this is: 1.6. */
gaspi_return_t gaspi_version(float* version);

/** Gives the most groups that can exist at once. */
gaspi_return_t gaspi_group_max(gaspi_number_t* group_max);

/** Gives the most segments that can exist at once. */
gaspi_return_t gaspi_segment_max(gaspi_number_t* segment_max);

/** Gives the most queues that can exist at once. */
gaspi_return_t gaspi_queue_max(gaspi_number_t* queue_max);

/** Gives the entries that a queue holds before it is full. */
gaspi_return_t gaspi_queue_size_max(gaspi_number_t* queue_size_max);

/** Gives the fewest bytes of a write or read: 0. */
gaspi_return_t gaspi_transfer_size_min(gaspi_size_t* transfer_size_min);

/** Gives the most bytes of a write or read. */
gaspi_return_t gaspi_transfer_size_max(gaspi_size_t* transfer_size_max);

/** Gives the number of notifications in each segment. */
gaspi_return_t gaspi_notification_num(gaspi_number_t* notification_num);

/** Gives the fewest bytes of a passive send: 1. */
gaspi_return_t gaspi_passive_transfer_size_min(gaspi_size_t* passive_transfer_size_min);

/** Gives the most bytes of a passive send. */
gaspi_return_t gaspi_passive_transfer_size_max(gaspi_size_t* passive_transfer_size_max);

/** Gives the largest value that an atomic word holds. */
gaspi_return_t gaspi_atomic_max(gaspi_atomic_value_t* max_value);

/** Gives the most bytes of gaspi_allreduce_user(). */
gaspi_return_t gaspi_allreduce_buf_size(gaspi_size_t* buf_size);

/** Gives the most elements of gaspi_allreduce(). */
gaspi_return_t gaspi_allreduce_elem_max(gaspi_number_t* elem_max);

/** Gives the kind of network in use; before gaspi_proc_init(), or with none, the preferred kind. */
gaspi_return_t gaspi_network_type(gaspi_network_t* network_type);

/** Gives the configured gaspi_topology_t. */
gaspi_return_t gaspi_build_infrastructure(gaspi_number_t* build);

/**@}*/
/** @name Processes */
/**@{*/

/** Joins the job and agrees on a transport. Every rank calls it. With no launcher, the job is this
 * process alone. */
gaspi_return_t gaspi_proc_init(gaspi_timeout_t timeout_ms);

/** Delivers what this rank has posted, then leaves the job and frees its segments. It does not wait
 * for other ranks to call it. Threads blocked in the library return an error. The delivery gets
 * at least 5 s, whatever the timeout. */
gaspi_return_t gaspi_proc_term(gaspi_timeout_t timeout_ms);

/** Gives this process's rank. */
gaspi_return_t gaspi_proc_rank(gaspi_rank_t* rank);

/** Gives the number of ranks that the job started with. */
gaspi_return_t gaspi_proc_num(gaspi_rank_t* proc_num);

/** Ends another rank, by SIGINT and a second later by SIGKILL, and waits until it is gone. */
gaspi_return_t gaspi_proc_kill(gaspi_rank_t rank, gaspi_timeout_t timeout_ms);

/** Connects to a rank ahead of time. Operations connect by themselves, so this is optional. */
gaspi_return_t gaspi_connect(gaspi_rank_t rank, gaspi_timeout_t timeout_ms);

/** Delivers all that was posted to a rank. Later operations on it still work. */
gaspi_return_t gaspi_disconnect(gaspi_rank_t rank, gaspi_timeout_t timeout_ms);

/** Fills an array, one element for each rank, with what this rank knows of the others. Reading it
 * after a failure tells gaspi_run that the program handles failures. */
gaspi_return_t gaspi_state_vec_get(gaspi_state_vector_t state_vector);

/**@}*/
/** @name Groups */
/**@{*/

/** Makes an empty group. Its id is local: other members may hold the same group under another. */
gaspi_return_t gaspi_group_create(gaspi_group_t* group);

/** Frees a group, on this rank alone. */
gaspi_return_t gaspi_group_delete(gaspi_group_t group);

/** Adds a rank to a group that is not yet committed. */
gaspi_return_t gaspi_group_add(gaspi_group_t group, gaspi_rank_t rank);

/** Makes a group usable. Every member calls it; groups with equal members match in commit order. */
gaspi_return_t gaspi_group_commit(gaspi_group_t group, gaspi_timeout_t timeout_ms);

/** Gives the number of groups that exist, GASPI_GROUP_ALL included. */
gaspi_return_t gaspi_group_num(gaspi_number_t* group_num);

/** Gives the number of a group's members. */
gaspi_return_t gaspi_group_size(gaspi_group_t group, gaspi_number_t* group_size);

/** Fills an array with a group's members, in ascending order. */
gaspi_return_t gaspi_group_ranks(gaspi_group_t group, gaspi_rank_t* group_ranks);

/**@}*/
/** @name Segments */
/**@{*/

/** Allocates a page-aligned segment on this rank, with its notifications cleared. */
gaspi_return_t gaspi_segment_alloc(gaspi_segment_id_t segment_id, gaspi_size_t size,
                                   gaspi_alloc_t alloc_policy);

/** Makes a segment of the caller's own memory, which must stay valid until the segment is deleted.
 */
gaspi_return_t gaspi_segment_bind(gaspi_segment_id_t segment_id, gaspi_pointer_t pointer,
                                  gaspi_size_t size, gaspi_memory_description_t memory_description);

/** Lets `rank` access a segment of this rank. That rank need not call anything. */
gaspi_return_t gaspi_segment_register(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                      gaspi_timeout_t timeout_ms);

/** Allocates a segment and registers it with a group. Every member calls it; sizes may differ. If
 * one member lacks the memory, it fails on all. A member whose arguments are refused has not
 * joined. */
gaspi_return_t gaspi_segment_create(gaspi_segment_id_t segment_id, gaspi_size_t size,
                                    gaspi_group_t group, gaspi_timeout_t timeout_ms,
                                    gaspi_alloc_t alloc_policy);

/** Like gaspi_segment_create(), on the caller's own memory. */
gaspi_return_t gaspi_segment_use(gaspi_segment_id_t segment_id, gaspi_pointer_t pointer,
                                 gaspi_size_t size, gaspi_group_t group, gaspi_timeout_t timeout,
                                 gaspi_memory_description_t memory_description);

/** Frees a segment of this rank, after this rank's transfers on it have finished. Once it returns,
 * no rank writes to that memory. Bound memory stays the caller's. Other ranks' later
 * requests on it are refused, or fail in gaspi_wait(). */
gaspi_return_t gaspi_segment_delete(gaspi_segment_id_t segment_id);

/** Gives the number of this rank's segments. */
gaspi_return_t gaspi_segment_num(gaspi_number_t* segment_num);

/** Fills an array of `num` elements with the ids of this rank's segments, in ascending order. */
gaspi_return_t gaspi_segment_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_list);

/** Gives the address of a segment of this rank. */
gaspi_return_t gaspi_segment_ptr(gaspi_segment_id_t segment_id, gaspi_pointer_t* ptr);

/**@}*/
/** @name One-sided communication
 * These calls post to a queue and never wait. Each takes one entry, a list one for each item, and a
 * transfer of no bytes none. Entries are freed by gaspi_wait(). */
/**@{*/

/** Posts a copy from a local segment to a remote one. */
gaspi_return_t gaspi_write(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                           gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                           gaspi_offset_t offset_remote, gaspi_size_t size, gaspi_queue_id_t queue,
                           gaspi_timeout_t timeout_ms);

/** Posts a copy from a remote segment to a local one. */
gaspi_return_t gaspi_read(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                          gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                          gaspi_offset_t offset_remote, gaspi_size_t size, gaspi_queue_id_t queue,
                          gaspi_timeout_t timeout_ms);

/** Posts a notification. It is set after every earlier write on this queue to that rank has landed.
 * The value must not be 0, and overwrites an earlier one. */
gaspi_return_t gaspi_notify(gaspi_segment_id_t segment_id_remote, gaspi_rank_t rank,
                            gaspi_notification_id_t notification_id,
                            gaspi_notification_t notification_value, gaspi_queue_id_t queue,
                            gaspi_timeout_t timeout_ms);

/** Posts gaspi_write() and gaspi_notify() on the same remote segment, as one entry. */
gaspi_return_t gaspi_write_notify(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                                  gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                                  gaspi_offset_t offset_remote, gaspi_size_t size,
                                  gaspi_notification_id_t notification_id,
                                  gaspi_notification_t notification_value, gaspi_queue_id_t queue,
                                  gaspi_timeout_t timeout_ms);

/** Posts a read that sets a notification of the local segment to 1 once its data has landed. */
gaspi_return_t gaspi_read_notify(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                                 gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                                 gaspi_offset_t offset_remote, gaspi_size_t size,
                                 gaspi_notification_id_t notification_id, gaspi_queue_id_t queue,
                                 gaspi_timeout_t timeout_ms);

/** Posts `num` writes to one rank: all of them, or none. */
gaspi_return_t gaspi_write_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                gaspi_segment_id_t* segment_id_remote,
                                gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Posts `num` reads from one rank: all of them, or none. */
gaspi_return_t gaspi_read_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                               gaspi_offset_t* offset_local, gaspi_rank_t rank,
                               gaspi_segment_id_t* segment_id_remote, gaspi_offset_t* offset_remote,
                               gaspi_size_t* size, gaspi_queue_id_t queue,
                               gaspi_timeout_t timeout_ms);

/** Posts gaspi_write_list() and then a notification in a remote segment. */
gaspi_return_t gaspi_write_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                       gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                       gaspi_segment_id_t* segment_id_remote,
                                       gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                       gaspi_segment_id_t segment_id_notification,
                                       gaspi_notification_id_t notification_id,
                                       gaspi_notification_t notification_value,
                                       gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Posts gaspi_read_list(), and sets a local notification to 1 once all the data has landed. */
gaspi_return_t gaspi_read_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                      gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                      gaspi_segment_id_t* segment_id_remote,
                                      gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                      gaspi_segment_id_t segment_id_notification,
                                      gaspi_notification_id_t notification_id,
                                      gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/**@}*/
/** @name Notifications */
/**@{*/

/** Waits until one of `num` notifications of a local segment is set, and gives its id. It stays
 * set. With `num` 0 it succeeds at once. */
gaspi_return_t gaspi_notify_waitsome(gaspi_segment_id_t segment_id_local,
                                     gaspi_notification_id_t notification_begin, gaspi_number_t num,
                                     gaspi_notification_id_t* first_id, gaspi_timeout_t timeout_ms);

/** Clears a notification and gives its old value, in one atomic step: of several threads, one gets
 * the value. `old_notification_val` may be null. */
gaspi_return_t gaspi_notify_reset(gaspi_segment_id_t segment_id_local,
                                  gaspi_notification_id_t notification_id,
                                  gaspi_notification_t* old_notification_val);

/**@}*/
/** @name Queues */
/**@{*/

/** Waits until a queue's requests are complete: sources may be reused and reads have landed. Over
 * TCP writes may still be under way, but nothing that this rank then sends their target overtakes
 * them. Empties the queue, also when it reports a failed request. */
gaspi_return_t gaspi_wait(gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Makes a queue, with the lowest free id. */
gaspi_return_t gaspi_queue_create(gaspi_queue_id_t* queue, gaspi_timeout_t timeout_ms);

/** Delivers what a queue holds, then frees it. */
gaspi_return_t gaspi_queue_delete(gaspi_queue_id_t queue);

/** Drops a queue's requests and its error, and lets broken links to living ranks connect again. */
gaspi_return_t gaspi_queue_purge(gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Gives the entries of a queue that are in use. */
gaspi_return_t gaspi_queue_size(gaspi_queue_id_t queue, gaspi_number_t* queue_size);

/** Gives the number of queues that exist. */
gaspi_return_t gaspi_queue_num(gaspi_number_t* queue_num);

/**@}*/
/** @name Passive communication */
/**@{*/

/** Sends bytes to a rank, this one included, and waits until gaspi_passive_receive() there has
 * taken them. After a timeout the message is still on its way, once. */
gaspi_return_t gaspi_passive_send(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                                  gaspi_rank_t rank, gaspi_size_t size, gaspi_timeout_t timeout_ms);

/** Waits for a message from any rank, and gives its sender. A message longer than `size` is refused
 * with GASPI_ERR_INV_COMMSIZE and stays first in line. */
gaspi_return_t gaspi_passive_receive(gaspi_segment_id_t segment_id_local,
                                     gaspi_offset_t offset_local, gaspi_rank_t* rem_rank,
                                     gaspi_size_t size, gaspi_timeout_t timeout_ms);

/** Forgets this rank's timed-out passive sends, so that the same arguments start a new one. Their
 * messages still arrive. While a rank has 64 of them yet to receive, a further send to it waits,
 * and has sent nothing if it times out. */
gaspi_return_t gaspi_passive_queue_purge(gaspi_timeout_t timeout_ms);

/**@}*/
/** @name Atomics
 * They work on a 64-bit word that is aligned to 8 bytes, and are atomic against each other. */
/**@{*/

/** Adds to a word of any rank, and gives its old value. */
gaspi_return_t gaspi_atomic_fetch_add(gaspi_segment_id_t segment_id, gaspi_offset_t offset,
                                      gaspi_rank_t rank, gaspi_atomic_value_t val_add,
                                      gaspi_atomic_value_t* val_old, gaspi_timeout_t timeout_ms);

/** Replaces a word of any rank if it equals `comparator`, and gives its old value. */
gaspi_return_t gaspi_atomic_compare_swap(gaspi_segment_id_t segment_id, gaspi_offset_t offset,
                                         gaspi_rank_t rank, gaspi_atomic_value_t comparator,
                                         gaspi_atomic_value_t val_new,
                                         gaspi_atomic_value_t* val_old, gaspi_timeout_t timeout_ms);

/**@}*/
/** @name Collectives
 * Every member of a committed group calls them. A barrier and a reduction may be under way on one
 * group together; threads that call the same one take turns. They fail, on every member, when a
 * member's part can never arrive, and when members disagree on a call or its count, type or
 * operation. The group has then failed for good. */
/**@{*/

/** Waits until every member has called it. Writes that members have posted to each other before
 * have then landed. */
gaspi_return_t gaspi_barrier(gaspi_group_t group, gaspi_timeout_t timeout_ms);

/** Combines the members' vectors element by element, and gives each the same bits. The buffers are
 * any memory and may be the same; the input is captured by the first call. `num` is at least 1.
 * A minimum or maximum is NaN if any input is, and orders -0 below +0.
 *
 * After a timeout, a call resumes the reduction if it has the same count, type and operation, and
 * the same two buffers or an equal input. Any other gives GASPI_ERR_ACTIVE_COLL. */
gaspi_return_t gaspi_allreduce(gaspi_pointer_t buffer_send, gaspi_pointer_t buffer_receive,
                               gaspi_number_t num, gaspi_operation_t operation,
                               gaspi_datatype_t datatype, gaspi_group_t group,
                               gaspi_timeout_t timeout_ms);

/** Like gaspi_allreduce(), with the program's own operation, which always gets whole vectors. */
gaspi_return_t gaspi_allreduce_user(gaspi_pointer_t buffer_send, gaspi_pointer_t buffer_receive,
                                    gaspi_number_t num, gaspi_size_t element_size,
                                    gaspi_reduce_operation_t reduce_operation,
                                    gaspi_reduce_state_t reduce_state, gaspi_group_t group,
                                    gaspi_timeout_t timeout_ms);

/**@}*/
/** @name Time and errors */
/**@{*/

/** Gives the CPU's tick counter; gaspi_cpu_frequency() gives its rate. */
gaspi_return_t gaspi_time_ticks(gaspi_cycles_t* ticks);

/** Gives the milliseconds since the library was loaded. */
gaspi_return_t gaspi_time_get(gaspi_time_t* wtime);

/** Gives the text of a return value, in memory that the caller passes to free(). */
gaspi_return_t gaspi_print_error(gaspi_return_t error_code, gaspi_string_t* error_message);

/**@}*/
/** @name Statistics and profiling */
/**@{*/

/** Switches on the counters up to a level. 0, the default but in libGPI2-stats, counts nothing. */
gaspi_return_t gaspi_statistic_verbosity_level(gaspi_number_t verbosity_level);

/** Gives the number of counters. */
gaspi_return_t gaspi_statistic_counter_max(gaspi_number_t* counter_max);

/** Describes a counter, and gives the level from which it counts. The strings stay the library's.
 */
gaspi_return_t gaspi_statistic_counter_info(gaspi_statistic_counter_t counter,
                                            gaspi_statistic_argument_t* counter_argument,
                                            gaspi_string_t* counter_name,
                                            gaspi_string_t* counter_description,
                                            gaspi_number_t* verbosity_level);

/** Gives a counter's value; for a counter that takes a rank, towards the rank `argument`. */
gaspi_return_t gaspi_statistic_counter_get(gaspi_statistic_counter_t counter,
                                           gaspi_number_t argument, unsigned long* value);

/** Sets a counter to 0. */
gaspi_return_t gaspi_statistic_counter_reset(gaspi_statistic_counter_t counter);

/** Does nothing. A profiling library replaces it, and gives `argument` its meaning. */
gaspi_return_t gaspi_pcontrol(gaspi_pointer_t argument);

/**@}*/

/** GPI-2 declares this twin here, and not gaspi_queue_purge(). */
gaspi_return_t pgaspi_queue_purge(gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
