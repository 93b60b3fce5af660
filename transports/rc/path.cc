#include "transports/rc/path.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::rc {
namespace {

constexpr std::uint8_t kMostRetries = 6;   // Soft-RoCE takes 7, the largest, to mean forever
constexpr std::uint8_t kRetryForever = 7;  // while the receiver has no buffer
constexpr std::uint8_t kReceiverNotReadyWait = 12;  // 0.64 ms
constexpr std::uint8_t kHopLimit = 255;
constexpr int kMostReads = 16;

// Each try waits 4.096 us times 2 to this power. The last starts after `patience`, so that the
// link outlasts any shorter outage.
std::uint8_t acknowledgement_timeout(std::chrono::nanoseconds patience) {
  std::uint8_t power = 1;
  while (power < 31 && (std::int64_t{4096} << power) * kMostRetries < patience.count()) ++power;
  return power;
}

[[noreturn]] void refuse_path(const std::string& reason) {
  throw Error(Status::device_failed, reason);
}

// A LID means nothing in another subnet. Only the subnet administrator knows a router's, and
// libibverbs has no way to ask it.
std::uint16_t lid_towards(const Endpoint& local, const Endpoint& remote) {
  if (local.ethernet || same_subnet(local.gid, remote.gid)) return remote.lid;
  if (floating_lid(local.gid) == 0 || floating_lid(remote.gid) == 0) {
    refuse_path(
        text("{} and {} are in different InfiniBand subnets, and no floating LID leads across; "
             "choose ports of one subnet with GASPI_IB_DEVICE, or set GASPI_TRANSPORT=shm,ofi",
             gid_text(local.gid), gid_text(remote.gid)));
  }
  return floating_lid(remote.gid);
}

ibv_ah_attr address_vector(const Port& port, const Endpoint& local, const Endpoint& remote) {
  if (local.roce_v1 != remote.roce_v1) {
    refuse_path("one GID is RoCE v1 and the other v2; set GASPI_IB_GID_INDEX");
  }
  ibv_ah_attr vector{};
  vector.port_num = port.number;
  vector.dlid = lid_towards(local, remote);
  if (local.needs_gid || remote.needs_gid || !same_subnet(local.gid, remote.gid)) {
    vector.is_global = 1;
    std::ranges::copy(remote.gid, vector.grh.dgid.raw);
    vector.grh.sgid_index = port.gid.index;
    vector.grh.hop_limit = kHopLimit;
  }
  return vector;
}

}  // namespace

std::string Endpoint::describe() const {
  return needs_gid ? "GID " + gid_text(gid) : text("LID {}", lid);
}

Endpoint endpoint_on(const Port& port, const ibv_device_attr& limits) {
  return {.gid = port.gid.gid,
          .lid = port.lid,
          .pkey = port.pkey,
          .mtu = std::uint16_t(port.mtu),
          .reads = std::uint16_t(
              std::min({limits.max_qp_rd_atom, limits.max_qp_init_rd_atom, kMostReads})),
          .atomics = limits.atomic_cap != IBV_ATOMIC_NONE,
          .ethernet = port.ethernet,
          .roce_v1 = port.gid.type == IBV_GID_TYPE_ROCE_V1,
          .needs_gid = port.needs_gid};
}

void check_reachable(const Endpoint& local, const Endpoint& remote) {
  if (local.ethernet != remote.ethernet) {
    refuse_path("one port is InfiniBand and the other Ethernet; set GASPI_IB_DEVICE");
  }
  if (is_ipv4(local.gid) != is_ipv4(remote.gid)) {
    refuse_path("one GID is IPv4 and the other IPv6; set GASPI_INTERFACE or GASPI_IB_GID_INDEX");
  }
  if (partition_of(local.pkey) != 0 && partition_of(remote.pkey) != 0 &&
      (partition_of(local.pkey) != partition_of(remote.pkey) ||
       !is_full_member(local.pkey | remote.pkey))) {
    refuse_path(
        text("the partition keys {:#06x} and {:#06x} do not admit each other; set GASPI_IB_PKEY to "
             "a partition of which both are members, and one a full one",
             local.pkey, remote.pkey));
  }
}

void apply_policy(Transitions& transitions, const Port& port, const Endpoint& local,
                  const Endpoint& remote, const Wishes& wishes) {
  auto& [initial, receiving, sending] = transitions;
  const std::uint8_t reads = std::min(local.reads, remote.reads);

  // mlx5 refuses a right that the adapter does not have.
  initial.attributes.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;
  if (local.atomics) initial.attributes.qp_access_flags |= IBV_ACCESS_REMOTE_ATOMIC;
  initial.attributes.pkey_index = port.pkey_index;
  initial.mask |= IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX;

  // With no wish, what a connection manager has chosen stands.
  ibv_ah_attr& vector = receiving.attributes.ah_attr;
  if (wishes.service_level != 0) vector.sl = port.service_level;
  if (wishes.traffic_class != 0) vector.grh.traffic_class = wishes.traffic_class;
  receiving.attributes.path_mtu =
      std::min({receiving.attributes.path_mtu, ibv_mtu(local.mtu), ibv_mtu(remote.mtu)});
  receiving.attributes.max_dest_rd_atomic = reads;
  receiving.attributes.min_rnr_timer = kReceiverNotReadyWait;
  receiving.mask |= IBV_QP_PATH_MTU | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;

  sending.attributes.max_rd_atomic = reads;
  sending.attributes.timeout = acknowledgement_timeout(wishes.patience);
  sending.attributes.retry_cnt = kMostRetries;
  sending.attributes.rnr_retry = kRetryForever;
  sending.mask |= IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
}

Transitions direct_transitions(const Port& port, const Endpoint& local, const Endpoint& remote,
                               const Wishes& wishes) {
  Transitions transitions;
  auto& [initial, receiving, sending] = transitions;

  initial.attributes.qp_state = IBV_QPS_INIT;
  initial.attributes.port_num = port.number;
  initial.mask = IBV_QP_STATE | IBV_QP_PORT;

  receiving.attributes.qp_state = IBV_QPS_RTR;
  receiving.attributes.ah_attr = address_vector(port, local, remote);
  receiving.attributes.path_mtu = port.mtu;
  receiving.attributes.dest_qp_num = remote.queue_pair;
  receiving.attributes.rq_psn = remote.first_packet;
  receiving.mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;

  sending.attributes.qp_state = IBV_QPS_RTS;
  sending.attributes.sq_psn = local.first_packet;
  sending.mask = IBV_QP_STATE | IBV_QP_SQ_PSN;

  apply_policy(transitions, port, local, remote, wishes);
  return transitions;
}

void connect_pair(ibv_qp& pair, Transitions transitions) {
  for (Transition& step : transitions) {
    const int code = ::ibv_modify_qp(&pair, &step.attributes, step.mask);
    if (code == 0) continue;
    const bool routing = step.attributes.qp_state == IBV_QPS_RTR;
    refuse_path(
        text("{}: {}; check that the two ports reach each other, or choose others with "
             "GASPI_IB_DEVICE and GASPI_IB_GID_INDEX",
             routing ? "there is no path" : "the queue pair refuses its attributes",
             std::strerror(code)));
  }
}

}  // namespace gasket::rc
