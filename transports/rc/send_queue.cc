#include "transports/rc/send_queue.h"

namespace gasket::rc {
namespace {

// No call tells how much a device takes inline. These fill whole 64-byte blocks of a ConnectX's
// work queue, after the headers.
constexpr std::array<std::uint32_t, 5> kInlineLimits = {220, 156, 92, 28, 0};
constexpr std::size_t kLargestRequestBytes = 448;

ibv_qp_init_attr shape_of_pair(const Receiver& receiver, ibv_cq* completions,
                               std::uint32_t inline_limit) {
  ibv_qp_init_attr shape{};
  shape.qp_type = IBV_QPT_RC;
  shape.send_cq = completions;
  shape.recv_cq = receiver.completions();
  shape.srq = receiver.queue();
  shape.cap.max_send_wr = SendQueue::kDepth;
  shape.cap.max_send_sge = SendQueue::kMaxPieces;
  shape.cap.max_inline_data = inline_limit;
  return shape;
}

[[noreturn]] void fail_to_make_pair(const Device& device) {
  device.fail_to("make a queue pair", SendQueue::kDepth * kLargestRequestBytes);
}

}  // namespace

std::uint32_t SendQueue::find_inline_limit(const Device& device, const Receiver& receiver) {
  for (const std::uint32_t limit : kInlineLimits) {
    ibv_qp_init_attr shape = shape_of_pair(receiver, receiver.completions(), limit);
    const Owned<ibv_qp> trial(::ibv_create_qp(&device.domain(), &shape));
    // Some drivers succeed, and grant less.
    if (trial) return std::min(limit, shape.cap.max_inline_data);
  }
  fail_to_make_pair(device);
}

SendQueue::SendQueue(const Device& device, const Receiver& receiver, ibv_cq* completions,
                     std::uint32_t inline_limit, Rank peer_rank, void* owner)
    : peer(peer_rank) {
  ibv_qp_init_attr shape = shape_of_pair(receiver, completions, inline_limit);
  shape.qp_context = owner;
  pair.reset(::ibv_create_qp(&device.domain(), &shape));
  if (!pair) fail_to_make_pair(device);
}

}  // namespace gasket::rc
