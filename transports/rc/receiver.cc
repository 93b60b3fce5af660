#include "transports/rc/receiver.h"

#include <cstring>

#include "runtime/base/text.h"

namespace gasket::rc {

Receiver::Receiver(const Device& device, TransportContext& context)
    : context_(context),
      buffers_(device, kDepth),
      queue_(make_queue(device)),
      low_water_armed_(arm_low_water()),
      completions_(device, kDepth,
                   has_low_water_ ? CompletionQueue::Announce::solicited
                                  : CompletionQueue::Announce::everything) {
  for (std::size_t index = 0; index < kBatch; ++index) {
    pieces_[index] = {.addr = 0, .length = kMaxMessage, .lkey = buffers_.key()};
    requests_[index].sg_list = &pieces_[index];
    requests_[index].num_sge = 1;
    requests_[index].next = index + 1 < kBatch ? &requests_[index + 1] : nullptr;
  }
  for (std::size_t buffer = 0; buffer < kDepth; ++buffer) recycle(buffer);
  ran_low();  // it was empty when the event was asked for
}

Owned<ibv_srq> Receiver::make_queue(const Device& device) {
  ibv_srq_init_attr shape{};
  shape.attr.max_wr = kDepth;
  shape.attr.max_sge = 1;
  Owned<ibv_srq> queue(::ibv_create_srq(&device.domain(), &shape));
  if (!queue) device.fail_to("make a shared receive queue", kDepth * sizeof(ibv_recv_wr));
  return queue;
}

bool Receiver::arm_low_water() {
  ibv_srq_attr attributes{};
  attributes.srq_limit = kLowWater;
  return ::ibv_modify_srq(queue(), &attributes, IBV_SRQ_LIMIT) == 0;
}

std::size_t Receiver::deliver() {
  if (arrived_.empty()) arrived_ = completions_.poll(entries_);
  const std::span<ibv_wc> batch = std::exchange(arrived_, {});
  for (const ibv_wc& entry : batch) {
    // A receive that failed is reported by its sender, which got no acknowledgement.
    if (entry.status == IBV_WC_SUCCESS) {
      const std::uint32_t immediate = be32toh(entry.imm_data);
      if (entry.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
        context_.received_immediate(immediate);
      } else {
        context_.received(Rank(immediate), {buffers_[entry.wr_id], entry.byte_len});
      }
    }
    recycle(entry.wr_id);
  }
  return batch.size();
}

// No more can have arrived than there are buffers.
void Receiver::drain() {
  for (std::size_t delivered = 0; delivered < kDepth;) {
    const std::size_t count = deliver();
    if (count == 0) return;
    delivered += count;
  }
}

void Receiver::recycle(std::size_t buffer) {
  requests_[recycled_].wr_id = buffer;
  pieces_[recycled_].addr = reinterpret_cast<std::uintptr_t>(buffers_[buffer]);
  if (++recycled_ < kBatch) return;
  recycled_ = 0;
  ibv_recv_wr* refused = nullptr;
  if (const int code = ::ibv_post_srq_recv(queue(), requests_.data(), &refused)) {
    context_.services().log(LogLevel::error,
                            text("{} refuses receive buffers: {}; check the kernel's log",
                                 queue_->context->device->name, std::strerror(code)));
  }
}

bool Receiver::arm() {
  if (has_low_water_ && !low_water_armed_.exchange(true) && !arm_low_water()) {
    ran_low();
    return false;
  }
  if (!completions_.arm()) return false;
  if (arrived_.empty()) arrived_ = completions_.poll(entries_);
  return arrived_.empty();
}

}  // namespace gasket::rc
