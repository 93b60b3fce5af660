#include "transports/rc/send_queue.h"

namespace gasket::rc {
namespace {

// No call tells how much a device takes inline. These fill whole 64-byte blocks of a ConnectX's
// work queue, after the headers.
constexpr std::array<std::uint32_t, 5> kInlineLimits = {220, 156, 92, 28, 0};
constexpr std::size_t kLargestRequestBytes = 256;

}  // namespace

SendQueue::SendQueue(const Device& device, const Receiver& receiver, ibv_cq* completions,
                     Rank peer_rank, void* owner)
    : peer(peer_rank) {
  for (const std::uint32_t limit : kInlineLimits) {
    ibv_qp_init_attr shape{};
    shape.qp_context = owner;
    shape.qp_type = IBV_QPT_RC;
    shape.send_cq = completions;
    shape.recv_cq = receiver.completions();
    shape.srq = receiver.queue();
    shape.cap.max_send_wr = kDepth;
    shape.cap.max_send_sge = kMaxPieces;
    shape.cap.max_inline_data = inline_limit = limit;
    pair.reset(::ibv_create_qp(&device.domain(), &shape));
    if (pair) return;
  }
  device.fail_to("make a queue pair", kDepth * kLargestRequestBytes);
}

}  // namespace gasket::rc
