// Registered buffers for messages.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/base/spin_lock.h"
#include "transports/rc/device.h"

namespace gasket::rc {

inline constexpr std::size_t kMaxMessage = 4096;

class BufferArray {
 public:
  BufferArray(const Device& device, std::size_t count)
      : memory_(Mapping::anonymous(count * kMaxMessage)),
        region_(device.register_range(memory_.data(), memory_.size(), Device::Access::local)) {}

  std::byte* operator[](std::size_t index) const { return memory_.data() + index * kMaxMessage; }
  std::uint32_t key() const { return region_->lkey; }

 private:
  Mapping memory_;
  Owned<ibv_mr> region_;
};

// Holds the messages that are too long to go inline, and the results of atomics, for all lanes.
class StagingPool {
 public:
  static constexpr std::size_t kBuffers = 128;

  explicit StagingPool(const Device& device) : buffers_(device, kBuffers) {
    for (std::size_t index = 0; index < kBuffers; ++index) free_.push_back(buffers_[index]);
  }

  // Null if all are in use.
  std::byte* take() {
    const std::lock_guard guard(lock_);
    if (free_.empty()) return nullptr;
    std::byte* buffer = free_.back();
    free_.pop_back();
    return buffer;
  }
  void give_back(std::byte* buffer) {
    const std::lock_guard guard(lock_);
    free_.push_back(buffer);
  }
  std::uint32_t key() const { return buffers_.key(); }

 private:
  BufferArray buffers_;
  SpinLock lock_;
  std::vector<std::byte*> free_;
};

}  // namespace gasket::rc
