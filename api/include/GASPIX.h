/** @file
 * Gasket's own extensions. The rules at the top of GASPI.h hold for them too.
 */
#ifndef GASPIX_H
#define GASPIX_H

#include "GASPI.h"
#include "GASPIX_Cart.h"

#ifdef __cplusplus
extern "C" {
#endif

/** @name The job */
/**@{*/

/** Gives the transports in use as GASPI_TRANSPORT would name them, such as "shm,verbs". The text
 * is valid until gaspi_proc_term(). */
gaspi_return_t gaspix_transport_name(const char** name);

/** Gives a rank's host: its index, counted from 0 in the order of the hosts' first ranks, and its
 * name, which is valid until gaspi_proc_term(). Either pointer may be null. */
gaspi_return_t gaspix_proc_host(gaspi_rank_t rank, gaspi_number_t* index, const char** name);

/**@}*/
/** @name Remote completion and direct access */
/**@{*/

/** As the rank of gaspix_flush(): every rank. */
#define GASPIX_ALL_RANKS ((gaspi_rank_t)0xffff)

/** Waits until all that was posted to `rank` on a queue has taken effect there: writes and
 * notifications are visible and messages have been handled. It frees no entry. */
gaspi_return_t gaspix_flush(gaspi_queue_id_t queue, gaspi_rank_t rank, gaspi_timeout_t timeout_ms);

/** Gives the address of a rank's segment in this process, or null if it cannot be mapped: it is on
 * another host or is bound memory, or shm is not in use. Valid until the segment is deleted. */
gaspi_return_t gaspix_segment_map(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                  gaspi_pointer_t* pointer, gaspi_timeout_t timeout_ms);

/**@}*/
/** @name Active messages */
/**@{*/

/** The number of handler ids. */
#define GASPIX_HANDLER_COUNT 32

/** Runs at the target, on the service thread or on a thread that waits inside the library, one
 * message at a time. `data` is aligned to 8 bytes and valid during the call. It must not block;
 * of the calls that communicate it may make only gaspix_reply(). */
typedef void (*gaspix_handler_t)(gaspi_rank_t sender, const void* data, gaspi_size_t size,
                                 void* state);

/** Sets a handler, or with null removes it; the old one is not running when this returns. A message
 * for an id without a handler is dropped with an error in the log, so meet in a barrier first. */
gaspi_return_t gaspix_handler_set(gaspi_number_t handler_id, gaspix_handler_t handler, void* state);

/** Gives the most bytes of one message, which is the same on every rank and at least 960. */
gaspi_return_t gaspix_message_size_max(gaspi_size_t* size);

/** Posts a message, copied from any memory before the call returns. It takes one queue entry and is
 * handled after the queue's earlier writes and messages to that rank, without the target's help. */
gaspi_return_t gaspix_send(gaspi_rank_t rank, gaspi_number_t handler_id, const void* data,
                           gaspi_size_t size, gaspi_queue_id_t queue);

/** Like gaspix_send() for a handler's answer. It needs no queue and is never refused for lack of
 * room, so the program must limit the requests that it has under way. */
gaspi_return_t gaspix_reply(gaspi_rank_t rank, gaspi_number_t handler_id, const void* data,
                            gaspi_size_t size);

/**@}*/
/** @name Collectives
 * Every member of a committed group calls them, in the same order, one at a time on each group.
 * If members disagree on a call or its arguments, the group fails for good. Buffers are any memory,
 * may overlap, and belong to the library until the call has returned something other than
 * GASPI_TIMEOUT. Blocks lie in the order of gaspi_group_ranks(); sizes and offsets are bytes.
 */
/**@{*/

/** Copies `size` bytes from the member whose rank is `root` to all the others. */
gaspi_return_t gaspix_broadcast(void* buffer, gaspi_size_t size, gaspi_rank_t root,
                                gaspi_group_t group, gaspi_timeout_t timeout_ms);

/** Gives every member each member's block of `size` bytes. */
gaspi_return_t gaspix_allgather(const void* send, void* receive, gaspi_size_t size,
                                gaspi_group_t group, gaspi_timeout_t timeout_ms);

/** Like gaspix_allgather(), with a size and an offset in `receive` for each member. */
gaspi_return_t gaspix_allgatherv(const void* send, void* receive, const gaspi_size_t* sizes,
                                 const gaspi_offset_t* offsets, gaspi_group_t group,
                                 gaspi_timeout_t timeout_ms);

/** Sends each member its own block of `size` bytes, and receives one from each. */
gaspi_return_t gaspix_alltoall(const void* send, void* receive, gaspi_size_t size,
                               gaspi_group_t group, gaspi_timeout_t timeout_ms);

/** Like gaspix_alltoall(), with a size and an offset for each block. */
gaspi_return_t gaspix_alltoallv(const void* send, const gaspi_size_t* send_sizes,
                                const gaspi_offset_t* send_offsets, void* receive,
                                const gaspi_size_t* receive_sizes,
                                const gaspi_offset_t* receive_offsets, gaspi_group_t group,
                                gaspi_timeout_t timeout_ms);

/** gaspi_allreduce() for any number of elements. */
gaspi_return_t gaspix_allreduce(const void* send, void* receive, gaspi_size_t count,
                                gaspi_operation_t operation, gaspi_datatype_t datatype,
                                gaspi_group_t group, gaspi_timeout_t timeout_ms);

/**@}*/

#ifdef __cplusplus
}
#endif

#endif
