// Ranks, hosts and their health.
#include "api/config.h"
#include "api/entry.h"
#include "api/layer_calls.h"
#include "runtime/runtime.h"

using namespace gasket;

namespace {

Status give_states(const Runtime& runtime, gaspi_state_vector_t states) {
  if (states == nullptr) return Status::null_pointer;
  for (Rank rank = 0; rank < runtime.job.size(); ++rank) {
    states[rank] =
        runtime.membership.state(rank).corrupt() ? GASPI_STATE_CORRUPT : GASPI_STATE_HEALTHY;
  }
  return Status::success;
}

}  // namespace

gaspi_return_t pgaspi_proc_rank(gaspi_rank_t* rank) {
  return with_runtime([&](Runtime& runtime) { return give(rank, runtime.job.rank); });
}
GASKET_EXPORT(gaspi_proc_rank);

gaspi_return_t pgaspi_proc_num(gaspi_rank_t* proc_num) {
  return with_runtime([&](Runtime& runtime) { return give(proc_num, runtime.job.size()); });
}
GASKET_EXPORT(gaspi_proc_num);

gaspi_return_t pgaspi_proc_local_rank(gaspi_rank_t* local_rank) {
  return with_runtime([&](Runtime& runtime) { return give(local_rank, runtime.job.local_rank); });
}
GASKET_EXPORT(gaspi_proc_local_rank);

gaspi_return_t pgaspi_proc_local_num(gaspi_rank_t* local_num) {
  return with_runtime([&](Runtime& runtime) { return give(local_num, runtime.job.local_size); });
}
GASKET_EXPORT(gaspi_proc_local_num);

gaspi_return_t pgaspix_proc_host(gaspi_rank_t rank, gaspi_number_t* index, const char** name) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    give(index, runtime.job.members[rank].host);
    give(name, runtime.job.host_of(rank).name.c_str());
    return Status::success;
  });
}
GASKET_EXPORT(gaspix_proc_host);

gaspi_return_t pgaspix_transport_name(const char** name) {
  return with_runtime([&](Runtime& runtime) { return give(name, runtime.transport_name.c_str()); });
}
GASKET_EXPORT(gaspix_transport_name);

gaspi_return_t pgaspi_network_type(gaspi_network_t* network_type) {
  return guarded([&] {
    const CallScope scope;
    const Runtime* runtime = current_runtime;
    const std::string_view used = runtime != nullptr ? runtime->transport_name.c_str() : "";
    const gaspi_network_t preferred = current_config().network;
    if (used.ends_with("verbs")) return give(network_type, GASPI_IB);
    if (used.ends_with("roce")) return give(network_type, GASPI_ROCE);
    return give(network_type,
                used.ends_with("ofi") && preferred != GASPI_ETHERNET ? GASPI_OFI : preferred);
  });
}
GASKET_EXPORT(gaspi_network_type);

gaspi_return_t pgaspi_proc_kill(gaspi_rank_t rank, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size() || rank == runtime.job.rank) return Status::bad_rank;
    return runtime.membership.kill(rank, Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_proc_kill);

gaspi_return_t pgaspi_proc_ping(gaspi_rank_t rank, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    return runtime.membership.ping(rank, Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_proc_ping);

gaspi_return_t pgaspi_connect(gaspi_rank_t rank, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    return runtime.membership.connect(rank, Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_connect);

gaspi_return_t pgaspi_disconnect(gaspi_rank_t rank, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    return runtime.queues.flush(
        QueueSet::kAllLanes, [&](Rank peer) { return peer == rank; }, Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_disconnect);

gaspi_return_t pgaspi_state_vec_get(gaspi_state_vector_t state_vector) {
  return with_runtime([&](Runtime& runtime) {
    if (state_vector != nullptr) runtime.membership.note_states_read();
    return give_states(runtime, state_vector);
  });
}
GASKET_EXPORT(gaspi_state_vec_get);

gaspi_return_t pgaspix_layer_states(gaspi_state_vector_t state_vector) {
  return with_runtime([&](Runtime& runtime) { return give_states(runtime, state_vector); });
}
