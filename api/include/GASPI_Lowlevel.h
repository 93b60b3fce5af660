/** @file
 * Tagged operations, whose local completions are reported one by one. TAGASPI is built on them.
 */
#ifndef GASPI_LOWLEVEL_H
#define GASPI_LOWLEVEL_H

#include "GASPI.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The caller's mark on an operation. It need not be unique. */
typedef unsigned long gaspi_tag_t;

/** The tag of untagged operations, whose completions are not reported. */
#define GASPI_TAG_NULL ((gaspi_tag_t)0)

/** How a request ended. */
typedef struct {
  gaspi_return_t error; /**< GASPI_SUCCESS or GASPI_ERROR. */
} gaspi_status_t;

/** The operations that can be tagged. They extend gaspi_operation_t's numbers. */
typedef enum {
  GASPI_OP_READ = 3,
  GASPI_OP_WRITE = 4,
  GASPI_OP_NOTIFY = 5,
  GASPI_OP_WRITE_NOTIFY = 6,
  GASPI_OP_READ_LIST = 7,
  GASPI_OP_WRITE_LIST = 8,
  GASPI_OP_WRITE_LIST_NOTIFY = 9
} gaspi_operation_type_t;

/** Gives the completions that an accepted operation of `num_items` items yields: always 1. */
gaspi_return_t gaspi_operation_get_num_requests(gaspi_operation_type_t operation,
                                                gaspi_number_t num_items,
                                                gaspi_number_t* num_requests);

/** Posts a read, write, notify or write_notify, and ignores the arguments that it does not have.
 * It takes a queue entry even if it has no bytes. */
gaspi_return_t gaspi_operation_submit(
    gaspi_operation_type_t operation, gaspi_tag_t tag, gaspi_segment_id_t segment_id_local,
    gaspi_offset_t offset_local, gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
    gaspi_offset_t offset_remote, gaspi_size_t size, gaspi_notification_id_t notification_id,
    gaspi_notification_t notification_value, gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Like gaspi_operation_submit(), for the three list operations. */
gaspi_return_t gaspi_operation_list_submit(
    gaspi_operation_type_t operation, gaspi_tag_t tag, gaspi_number_t num,
    gaspi_segment_id_t* segment_id_local, gaspi_offset_t* offset_local, gaspi_rank_t rank,
    gaspi_segment_id_t* segment_id_remote, gaspi_offset_t* offset_remote, gaspi_size_t* size,
    gaspi_segment_id_t segment_id_notification, gaspi_notification_id_t notification_id,
    gaspi_notification_t notification_value, gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms);

/** Waits for at least one tagged completion, takes up to `max_requests`, and frees their queue
 * entries. `num_done` is set on GASPI_TIMEOUT too. gaspi_wait() leaves these completions alone. */
gaspi_return_t gaspi_request_wait(gaspi_queue_id_t queue, gaspi_number_t max_requests,
                                  gaspi_number_t* num_done, gaspi_tag_t* tags,
                                  gaspi_status_t* statuses, gaspi_timeout_t timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
