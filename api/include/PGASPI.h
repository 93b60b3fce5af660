/** @file
 * The profiling interface. Each call is a weak alias of its twin with a `p` in front, so a tool can
 * define the call itself and forward to the twin.
 */
#ifndef PGASPI_H
#define PGASPI_H

#include "GASPI.h"
#include "GASPIX.h"
#include "GASPI_Ext.h"
#include "GASPI_Lowlevel.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GASPI_DECLARE_TWIN(call) extern __typeof__(call) p##call

/* GASPI.h */
GASPI_DECLARE_TWIN(gaspi_config_get);
GASPI_DECLARE_TWIN(gaspi_config_set);
GASPI_DECLARE_TWIN(gaspi_version);
GASPI_DECLARE_TWIN(gaspi_group_max);
GASPI_DECLARE_TWIN(gaspi_segment_max);
GASPI_DECLARE_TWIN(gaspi_queue_max);
GASPI_DECLARE_TWIN(gaspi_queue_size_max);
GASPI_DECLARE_TWIN(gaspi_transfer_size_min);
GASPI_DECLARE_TWIN(gaspi_transfer_size_max);
GASPI_DECLARE_TWIN(gaspi_notification_num);
GASPI_DECLARE_TWIN(gaspi_passive_transfer_size_min);
GASPI_DECLARE_TWIN(gaspi_passive_transfer_size_max);
GASPI_DECLARE_TWIN(gaspi_atomic_max);
GASPI_DECLARE_TWIN(gaspi_allreduce_buf_size);
GASPI_DECLARE_TWIN(gaspi_allreduce_elem_max);
GASPI_DECLARE_TWIN(gaspi_network_type);
GASPI_DECLARE_TWIN(gaspi_build_infrastructure);
GASPI_DECLARE_TWIN(gaspi_proc_init);
GASPI_DECLARE_TWIN(gaspi_proc_term);
GASPI_DECLARE_TWIN(gaspi_proc_rank);
GASPI_DECLARE_TWIN(gaspi_proc_num);
GASPI_DECLARE_TWIN(gaspi_proc_kill);
GASPI_DECLARE_TWIN(gaspi_connect);
GASPI_DECLARE_TWIN(gaspi_disconnect);
GASPI_DECLARE_TWIN(gaspi_state_vec_get);
GASPI_DECLARE_TWIN(gaspi_group_create);
GASPI_DECLARE_TWIN(gaspi_group_delete);
GASPI_DECLARE_TWIN(gaspi_group_add);
GASPI_DECLARE_TWIN(gaspi_group_commit);
GASPI_DECLARE_TWIN(gaspi_group_num);
GASPI_DECLARE_TWIN(gaspi_group_size);
GASPI_DECLARE_TWIN(gaspi_group_ranks);
GASPI_DECLARE_TWIN(gaspi_segment_alloc);
GASPI_DECLARE_TWIN(gaspi_segment_bind);
GASPI_DECLARE_TWIN(gaspi_segment_register);
GASPI_DECLARE_TWIN(gaspi_segment_create);
GASPI_DECLARE_TWIN(gaspi_segment_use);
GASPI_DECLARE_TWIN(gaspi_segment_delete);
GASPI_DECLARE_TWIN(gaspi_segment_num);
GASPI_DECLARE_TWIN(gaspi_segment_list);
GASPI_DECLARE_TWIN(gaspi_segment_ptr);
GASPI_DECLARE_TWIN(gaspi_write);
GASPI_DECLARE_TWIN(gaspi_read);
GASPI_DECLARE_TWIN(gaspi_notify);
GASPI_DECLARE_TWIN(gaspi_write_notify);
GASPI_DECLARE_TWIN(gaspi_read_notify);
GASPI_DECLARE_TWIN(gaspi_write_list);
GASPI_DECLARE_TWIN(gaspi_read_list);
GASPI_DECLARE_TWIN(gaspi_write_list_notify);
GASPI_DECLARE_TWIN(gaspi_read_list_notify);
GASPI_DECLARE_TWIN(gaspi_notify_waitsome);
GASPI_DECLARE_TWIN(gaspi_notify_reset);
GASPI_DECLARE_TWIN(gaspi_wait);
GASPI_DECLARE_TWIN(gaspi_queue_create);
GASPI_DECLARE_TWIN(gaspi_queue_delete);
GASPI_DECLARE_TWIN(gaspi_queue_size);
GASPI_DECLARE_TWIN(gaspi_queue_num);
GASPI_DECLARE_TWIN(gaspi_passive_send);
GASPI_DECLARE_TWIN(gaspi_passive_receive);
GASPI_DECLARE_TWIN(gaspi_passive_queue_purge);
GASPI_DECLARE_TWIN(gaspi_atomic_fetch_add);
GASPI_DECLARE_TWIN(gaspi_atomic_compare_swap);
GASPI_DECLARE_TWIN(gaspi_barrier);
GASPI_DECLARE_TWIN(gaspi_allreduce);
GASPI_DECLARE_TWIN(gaspi_allreduce_user);
GASPI_DECLARE_TWIN(gaspi_time_ticks);
GASPI_DECLARE_TWIN(gaspi_time_get);
GASPI_DECLARE_TWIN(gaspi_print_error);
GASPI_DECLARE_TWIN(gaspi_statistic_verbosity_level);
GASPI_DECLARE_TWIN(gaspi_statistic_counter_max);
GASPI_DECLARE_TWIN(gaspi_statistic_counter_info);
GASPI_DECLARE_TWIN(gaspi_statistic_counter_get);
GASPI_DECLARE_TWIN(gaspi_statistic_counter_reset);
GASPI_DECLARE_TWIN(gaspi_pcontrol);

/* GASPI_Ext.h */
GASPI_DECLARE_TWIN(gaspi_initialized);
GASPI_DECLARE_TWIN(gaspi_proc_local_rank);
GASPI_DECLARE_TWIN(gaspi_proc_local_num);
GASPI_DECLARE_TWIN(gaspi_proc_ping);
GASPI_DECLARE_TWIN(gaspi_cpu_frequency);
GASPI_DECLARE_TWIN(gaspi_printf);
GASPI_DECLARE_TWIN(gaspi_printf_to);
GASPI_DECLARE_TWIN(gaspi_print_affinity_mask);
GASPI_DECLARE_TWIN(gaspi_numa_socket);
GASPI_DECLARE_TWIN(gaspi_set_socket_affinity);
GASPI_DECLARE_TWIN(gaspi_error_str);
GASPI_DECLARE_TWIN(gaspi_segment_avail_local);
GASPI_DECLARE_TWIN(gaspi_segment_size);
GASPI_DECLARE_TWIN(gaspi_rw_list_elem_max);
GASPI_DECLARE_TWIN(gaspi_statistic_print_counters);
GASPI_DECLARE_TWIN(gaspi_delay);

/* GASPI_Lowlevel.h */
GASPI_DECLARE_TWIN(gaspi_operation_get_num_requests);
GASPI_DECLARE_TWIN(gaspi_operation_submit);
GASPI_DECLARE_TWIN(gaspi_operation_list_submit);
GASPI_DECLARE_TWIN(gaspi_request_wait);

/* GASPIX.h */
GASPI_DECLARE_TWIN(gaspix_transport_name);
GASPI_DECLARE_TWIN(gaspix_proc_host);
GASPI_DECLARE_TWIN(gaspix_flush);
GASPI_DECLARE_TWIN(gaspix_segment_map);
GASPI_DECLARE_TWIN(gaspix_handler_set);
GASPI_DECLARE_TWIN(gaspix_message_size_max);
GASPI_DECLARE_TWIN(gaspix_send);
GASPI_DECLARE_TWIN(gaspix_reply);
GASPI_DECLARE_TWIN(gaspix_broadcast);
GASPI_DECLARE_TWIN(gaspix_allgather);
GASPI_DECLARE_TWIN(gaspix_allgatherv);
GASPI_DECLARE_TWIN(gaspix_alltoall);
GASPI_DECLARE_TWIN(gaspix_alltoallv);
GASPI_DECLARE_TWIN(gaspix_allreduce);

#undef GASPI_DECLARE_TWIN

#ifdef __cplusplus
}
#endif

#endif
