// Replacements for the calls that move data or wait for it, between two ranks.
#include "layers/trace/gaspi_call.h"

using gasket::trace::Field;
using gasket::trace::GaspiCall;
using gasket::trace::output_of;
using gasket::trace::Role;
using gasket::trace::Site;
using gasket::trace::sum_of;

namespace {

struct Transfer {
  gaspi_rank_t rank;
  gaspi_segment_id_t segment;  // the remote one
  gaspi_queue_id_t queue;
  gaspi_size_t bytes;
};

struct Notice {
  gaspi_segment_id_t segment = 0;
  gaspi_notification_id_t id = 0;
  gaspi_notification_t value = 0;  // 0: there is none
};

gaspi_return_t record_transfer(GaspiCall& call, const Transfer& transfer) {
  return call.record({{Field::peer, transfer.rank},
                      {Field::segment, transfer.segment},
                      {Field::queue, transfer.queue},
                      {Field::bytes, transfer.bytes}});
}

gaspi_return_t record_transfer(GaspiCall& call, const Transfer& transfer, const Notice& notice) {
  return call.record({{Field::peer, transfer.rank},
                      {Field::segment, transfer.segment},
                      {Field::queue, transfer.queue},
                      {Field::bytes, transfer.bytes},
                      {Field::notified_segment, notice.segment},
                      {Field::notification, notice.id},
                      {Field::value, notice.value}});
}

struct List {
  gaspi_number_t items;
  gaspi_rank_t rank;
  const gaspi_segment_id_t* segments;
  gaspi_queue_id_t queue;
  const gaspi_size_t* sizes;
};

gaspi_return_t record_list(GaspiCall& call, const List& list, const Notice& notice = {}) {
  return call.record({{Field::peer, list.rank},
                      {Field::segment, list.items > 0 ? output_of(call, list.segments) : 0},
                      {Field::queue, list.queue},
                      {Field::bytes, sum_of(call, list.sizes, list.items)},
                      {Field::items, list.items},
                      {Field::notified_segment, notice.segment},
                      {Field::notification, notice.id},
                      {Field::value, notice.value}});
}

gaspi_return_t record_word(GaspiCall& call, gaspi_rank_t rank, gaspi_segment_id_t segment) {
  return call.record({{Field::peer, rank},
                      {Field::segment, segment},
                      {Field::bytes, sizeof(gaspi_atomic_value_t)}});
}

}  // namespace

gaspi_return_t gaspi_write(gaspi_segment_id_t local, gaspi_offset_t local_offset, gaspi_rank_t rank,
                           gaspi_segment_id_t remote, gaspi_offset_t remote_offset,
                           gaspi_size_t size, gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_write, put, local, local_offset, rank, remote, remote_offset, size, queue,
                 timeout);
  return record_transfer(call, {rank, remote, queue, size});
}

gaspi_return_t gaspi_read(gaspi_segment_id_t local, gaspi_offset_t local_offset, gaspi_rank_t rank,
                          gaspi_segment_id_t remote, gaspi_offset_t remote_offset,
                          gaspi_size_t size, gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_read, get, local, local_offset, rank, remote, remote_offset, size, queue,
                 timeout);
  return record_transfer(call, {rank, remote, queue, size});
}

gaspi_return_t gaspi_notify(gaspi_segment_id_t remote, gaspi_rank_t rank,
                            gaspi_notification_id_t id, gaspi_notification_t value,
                            gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_notify, put, remote, rank, id, value, queue, timeout);
  return call.record({{Field::peer, rank},
                      {Field::queue, queue},
                      {Field::notified_segment, remote},
                      {Field::notification, id},
                      {Field::value, value}});
}

gaspi_return_t gaspi_write_notify(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                  gaspi_rank_t rank, gaspi_segment_id_t remote,
                                  gaspi_offset_t remote_offset, gaspi_size_t size,
                                  gaspi_notification_id_t id, gaspi_notification_t value,
                                  gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_write_notify, put, local, local_offset, rank, remote, remote_offset, size,
                 id, value, queue, timeout);
  return record_transfer(call, {rank, remote, queue, size}, {remote, id, value});
}

gaspi_return_t gaspi_read_notify(gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                 gaspi_rank_t rank, gaspi_segment_id_t remote,
                                 gaspi_offset_t remote_offset, gaspi_size_t size,
                                 gaspi_notification_id_t id, gaspi_queue_id_t queue,
                                 gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_read_notify, get, local, local_offset, rank, remote, remote_offset, size, id,
                 queue, timeout);
  return record_transfer(call, {rank, remote, queue, size}, {local, id, 1});
}

gaspi_return_t gaspi_write_list(gaspi_number_t items, gaspi_segment_id_t* local,
                                gaspi_offset_t* local_offsets, gaspi_rank_t rank,
                                gaspi_segment_id_t* remote, gaspi_offset_t* remote_offsets,
                                gaspi_size_t* sizes, gaspi_queue_id_t queue,
                                gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_write_list, put, items, local, local_offsets, rank, remote, remote_offsets,
                 sizes, queue, timeout);
  return record_list(call, {items, rank, remote, queue, sizes});
}

gaspi_return_t gaspi_read_list(gaspi_number_t items, gaspi_segment_id_t* local,
                               gaspi_offset_t* local_offsets, gaspi_rank_t rank,
                               gaspi_segment_id_t* remote, gaspi_offset_t* remote_offsets,
                               gaspi_size_t* sizes, gaspi_queue_id_t queue,
                               gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_read_list, get, items, local, local_offsets, rank, remote, remote_offsets,
                 sizes, queue, timeout);
  return record_list(call, {items, rank, remote, queue, sizes});
}

gaspi_return_t gaspi_write_list_notify(gaspi_number_t items, gaspi_segment_id_t* local,
                                       gaspi_offset_t* local_offsets, gaspi_rank_t rank,
                                       gaspi_segment_id_t* remote, gaspi_offset_t* remote_offsets,
                                       gaspi_size_t* sizes, gaspi_segment_id_t notified,
                                       gaspi_notification_id_t id, gaspi_notification_t value,
                                       gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_write_list_notify, put, items, local, local_offsets, rank, remote,
                 remote_offsets, sizes, notified, id, value, queue, timeout);
  return record_list(call, {items, rank, remote, queue, sizes}, {notified, id, value});
}

gaspi_return_t gaspi_read_list_notify(gaspi_number_t items, gaspi_segment_id_t* local,
                                      gaspi_offset_t* local_offsets, gaspi_rank_t rank,
                                      gaspi_segment_id_t* remote, gaspi_offset_t* remote_offsets,
                                      gaspi_size_t* sizes, gaspi_segment_id_t notified,
                                      gaspi_notification_id_t id, gaspi_queue_id_t queue,
                                      gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_read_list_notify, get, items, local, local_offsets, rank, remote,
                 remote_offsets, sizes, notified, id, queue, timeout);
  return record_list(call, {items, rank, remote, queue, sizes}, {notified, id, 1});
}

gaspi_return_t gaspi_operation_submit(gaspi_operation_type_t operation, gaspi_tag_t tag,
                                      gaspi_segment_id_t local, gaspi_offset_t local_offset,
                                      gaspi_rank_t rank, gaspi_segment_id_t remote,
                                      gaspi_offset_t remote_offset, gaspi_size_t size,
                                      gaspi_notification_id_t id, gaspi_notification_t value,
                                      gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  static constinit Site reading{"gaspi_operation_submit:read", Role::get};
  static constinit Site writing{"gaspi_operation_submit:write", Role::put};
  GaspiCall call(operation == GASPI_OP_READ ? reading : writing,
                 GASKET_TWIN(gaspi_operation_submit), operation, tag, local, local_offset, rank,
                 remote, remote_offset, size, id, value, queue, timeout);
  const bool notifies = operation == GASPI_OP_NOTIFY || operation == GASPI_OP_WRITE_NOTIFY;
  return record_transfer(call, {rank, remote, queue, operation == GASPI_OP_NOTIFY ? 0 : size},
                         notifies ? Notice{remote, id, value} : Notice());
}

gaspi_return_t gaspi_operation_list_submit(gaspi_operation_type_t operation, gaspi_tag_t tag,
                                           gaspi_number_t items, gaspi_segment_id_t* local,
                                           gaspi_offset_t* local_offsets, gaspi_rank_t rank,
                                           gaspi_segment_id_t* remote,
                                           gaspi_offset_t* remote_offsets, gaspi_size_t* sizes,
                                           gaspi_segment_id_t notified, gaspi_notification_id_t id,
                                           gaspi_notification_t value, gaspi_queue_id_t queue,
                                           gaspi_timeout_t timeout) {
  static constinit Site reading{"gaspi_operation_list_submit:read", Role::get};
  static constinit Site writing{"gaspi_operation_list_submit:write", Role::put};
  GaspiCall call(operation == GASPI_OP_READ_LIST ? reading : writing,
                 GASKET_TWIN(gaspi_operation_list_submit), operation, tag, items, local,
                 local_offsets, rank, remote, remote_offsets, sizes, notified, id, value, queue,
                 timeout);
  return record_list(
      call, {items, rank, remote, queue, sizes},
      operation == GASPI_OP_WRITE_LIST_NOTIFY ? Notice{notified, id, value} : Notice());
}

gaspi_return_t gaspi_notify_waitsome(gaspi_segment_id_t segment, gaspi_notification_id_t begin,
                                     gaspi_number_t count, gaspi_notification_id_t* first,
                                     gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_notify_waitsome, await, segment, begin, count, first, timeout);
  return call.record({{Field::segment, segment},
                      {Field::notification, call.succeeded() && count > 0 ? *first : begin},
                      {Field::items, count}});
}

gaspi_return_t gaspi_notify_reset(gaspi_segment_id_t segment, gaspi_notification_id_t id,
                                  gaspi_notification_t* old_value) {
  gaspi_notification_t unwanted = 0;
  if (old_value == nullptr) old_value = &unwanted;
  GASKET_FORWARD(gaspi_notify_reset, reset, segment, id, old_value);
  const gaspi_notification_t value = output_of(call, old_value);
  return call.record({{Field::segment, segment}, {Field::notification, id}, {Field::value, value}},
                     value == 0);
}

gaspi_return_t gaspi_wait(gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_wait, complete, queue, timeout);
  return call.record({{Field::queue, queue}});
}

gaspi_return_t gaspi_request_wait(gaspi_queue_id_t queue, gaspi_number_t most, gaspi_number_t* done,
                                  gaspi_tag_t* tags, gaspi_status_t* statuses,
                                  gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_request_wait, complete, queue, most, done, tags, statuses, timeout);
  return call.record({{Field::queue, queue}, {Field::items, output_of(call, done)}});
}

gaspi_return_t gaspix_flush(gaspi_queue_id_t queue, gaspi_rank_t rank, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspix_flush, complete, queue, rank, timeout);
  return call.record({{Field::peer, rank}, {Field::queue, queue}});
}

gaspi_return_t gaspi_passive_send(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                  gaspi_rank_t rank, gaspi_size_t size, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_passive_send, send, segment, offset, rank, size, timeout);
  return call.record({{Field::peer, rank}, {Field::segment, segment}, {Field::bytes, size}});
}

// `size` is the buffer's. GASPI does not tell the message's, which the sender records.
gaspi_return_t gaspi_passive_receive(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                     gaspi_rank_t* sender, gaspi_size_t size,
                                     gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_passive_receive, receive, segment, offset, sender, size, timeout);
  return call.record({{Field::peer, output_of(call, sender)}, {Field::segment, segment}});
}

gaspi_return_t gaspi_atomic_fetch_add(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                      gaspi_rank_t rank, gaspi_atomic_value_t addend,
                                      gaspi_atomic_value_t* old_value, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_atomic_fetch_add, atomic, segment, offset, rank, addend, old_value, timeout);
  return record_word(call, rank, segment);
}

gaspi_return_t gaspi_atomic_compare_swap(gaspi_segment_id_t segment, gaspi_offset_t offset,
                                         gaspi_rank_t rank, gaspi_atomic_value_t comparator,
                                         gaspi_atomic_value_t new_value,
                                         gaspi_atomic_value_t* old_value, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_atomic_compare_swap, atomic, segment, offset, rank, comparator, new_value,
                 old_value, timeout);
  return record_word(call, rank, segment);
}

gaspi_return_t gaspix_send(gaspi_rank_t rank, gaspi_number_t handler, const void* data,
                           gaspi_size_t size, gaspi_queue_id_t queue) {
  GASKET_FORWARD(gaspix_send, put, rank, handler, data, size, queue);
  return call.record({{Field::peer, rank}, {Field::queue, queue}, {Field::bytes, size}});
}

gaspi_return_t gaspix_reply(gaspi_rank_t rank, gaspi_number_t handler, const void* data,
                            gaspi_size_t size) {
  GASKET_FORWARD(gaspix_reply, put, rank, handler, data, size);
  return call.record({{Field::peer, rank}, {Field::bytes, size}});
}
