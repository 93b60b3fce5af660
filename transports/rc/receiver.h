#pragma once

#include <array>
#include <atomic>

#include "runtime/plugin/transport.h"
#include "transports/rc/buffers.h"

namespace gasket::rc {

// The one receive queue that all queue pairs share, and its completions. A sender that finds it
// empty is told to retry for as long as it takes, which is all the flow control there is.
//
// Urgent messages are sent as solicited and wake the service thread. Other messages and immediates
// do not: they wait for the next poll, or until so many have come that the queue's low-water event
// fires.
//
// One thread at a time, except for `ran_low` and the getters.
class Receiver {
 public:
  Receiver(const Device& device, TransportContext& context);

  ibv_srq* queue() const { return queue_.get(); }
  ibv_cq* completions() const { return completions_.get(); }
  bool announces_only_urgent() const { return has_low_water_; }

  // Hands a batch of arrivals to the core, and returns how many.
  static constexpr std::size_t kBatch = 32;
  std::size_t deliver();

  // Delivers all that has arrived so far.
  void drain();

  // False if something has arrived already.
  bool arm();
  void ran_low() { low_water_armed_ = false; }

 private:
  static constexpr std::size_t kDepth = 512;
  static constexpr std::size_t kLowWater = kDepth / 2;
  static_assert(kDepth % kBatch == 0 && kDepth - kBatch > kLowWater);

  static Owned<ibv_srq> make_queue(const Device& device);
  bool arm_low_water();
  void recycle(std::size_t buffer);

  TransportContext& context_;
  BufferArray buffers_;
  Owned<ibv_srq> queue_;
  std::atomic<bool> low_water_armed_;
  const bool has_low_water_ = low_water_armed_;
  CompletionQueue completions_;

  std::array<ibv_wc, kBatch> entries_{};
  std::span<ibv_wc> arrived_;  // polled and not yet delivered

  // Buffers go back to the device a batch at a time.
  std::array<ibv_recv_wr, kBatch> requests_{};
  std::array<ibv_sge, kBatch> pieces_{};
  std::size_t recycled_ = 0;
};

}  // namespace gasket::rc
