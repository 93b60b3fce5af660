// Replacements for the calls that manage processes, segments and queues, and for gaspi_pcontrol.
#include "layers/trace/gaspi_call.h"
#include "runtime/base/text.h"

using gasket::trace::Field;
using gasket::trace::output_of;

// It is not forwarded: the twin does nothing, and GPI-2 has none.
gaspi_return_t gaspi_pcontrol(gaspi_pointer_t argument) {
  constexpr std::uintptr_t kFirstAddress = 4096;
  const auto level = reinterpret_cast<std::uintptr_t>(argument);
  if (level < kFirstAddress) {
    gasket::trace::set_paused(level == 0);
    return GASPI_SUCCESS;
  }
  constexpr std::string_view kBegin = "begin ";
  const std::string_view command = static_cast<const char*>(argument);
  if (command.starts_with(kBegin)) {
    gasket::trace::begin_region(gasket::trim(command.substr(kBegin.size())));
  } else if (command == "end" || command.starts_with("end ")) {
    gasket::trace::end_region();
  }
  return GASPI_SUCCESS;
}

gaspi_return_t gaspi_proc_term(gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_proc_term, other, timeout);
  return call.record({});
}

gaspi_return_t gaspi_proc_kill(gaspi_rank_t rank, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_proc_kill, other, rank, timeout);
  return call.record({{Field::peer, rank}});
}

gaspi_return_t gaspi_proc_ping(gaspi_rank_t rank, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_proc_ping, other, rank, timeout);
  return call.record({{Field::peer, rank}});
}

gaspi_return_t gaspi_connect(gaspi_rank_t rank, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_connect, other, rank, timeout);
  return call.record({{Field::peer, rank}});
}

gaspi_return_t gaspi_disconnect(gaspi_rank_t rank, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_disconnect, other, rank, timeout);
  return call.record({{Field::peer, rank}});
}

gaspi_return_t gaspi_segment_register(gaspi_segment_id_t segment, gaspi_rank_t rank,
                                      gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_segment_register, other, segment, rank, timeout);
  return call.record({{Field::peer, rank}, {Field::segment, segment}});
}

gaspi_return_t gaspix_segment_map(gaspi_segment_id_t segment, gaspi_rank_t rank,
                                  gaspi_pointer_t* pointer, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspix_segment_map, other, segment, rank, pointer, timeout);
  return call.record({{Field::peer, rank}, {Field::segment, segment}});
}

gaspi_return_t gaspi_segment_delete(gaspi_segment_id_t segment) {
  GASKET_FORWARD(gaspi_segment_delete, other, segment);
  return call.record({{Field::segment, segment}});
}

gaspi_return_t gaspi_queue_create(gaspi_queue_id_t* queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_queue_create, other, queue, timeout);
  return call.record({{Field::queue, output_of(call, queue)}});
}

gaspi_return_t gaspi_queue_delete(gaspi_queue_id_t queue) {
  GASKET_FORWARD(gaspi_queue_delete, complete, queue);
  return call.record({{Field::queue, queue}});
}

gaspi_return_t gaspi_queue_purge(gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_queue_purge, complete, queue, timeout);
  return call.record({{Field::queue, queue}});
}

gaspi_return_t gaspi_passive_queue_purge(gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspi_passive_queue_purge, other, timeout);
  return call.record({});
}
