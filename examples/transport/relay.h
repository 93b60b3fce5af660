// About the smallest transport that works: it carries messages over the core's control channel and
// offers nothing else. The core then does writes, reads and atomics by message.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/plugin/transport.h"

namespace relay {

using namespace gasket;

class Relay : public Transport {
 public:
  explicit Relay(TransportContext& context) : context_(context) {}

  Capabilities capabilities() const override { return {.max_message = 65536}; }

  std::unique_ptr<LocalMemory> register_memory(const MemoryRange&) override {
    return std::make_unique<LocalMemory>();
  }
  // Operations reach no memory, so `post` never gets any.
  std::unique_ptr<RemoteMemory> attach(Rank, ByteView, FileDescriptor) override { return nullptr; }

  std::size_t post(Lane, Rank peer, std::span<const Operation>, const Message& message) override {
    const std::lock_guard lock(mutex_);
    if (unacknowledged_[peer] == kWindow) return 0;
    ++unacknowledged_[peer];
    context_.send_control(peer, ByteWriter().put_raw(message.head).put_raw(message.tail).view());
    return 1;
  }

  // Messages may be handed to the core only from `progress`. An empty one is an acknowledgement.
  void handle_control(ControlMessage message) override {
    const std::lock_guard lock(mutex_);
    if (!message.bytes.empty()) {
      arrived_.push_back({message.sender, {message.bytes.begin(), message.bytes.end()}});
    } else if (unacknowledged_[message.sender] > 0) {
      --unacknowledged_[message.sender];
    }
  }

  bool progress() override {
    const std::unique_lock delivering(delivering_, std::try_to_lock);
    if (!delivering) return false;
    std::deque<Arrival> arrived;
    {
      const std::lock_guard lock(mutex_);
      arrived.swap(arrived_);
    }
    for (const auto& [sender, bytes] : arrived) {
      context_.received(sender, bytes);
      context_.send_control(sender, {});
    }
    return !arrived.empty();
  }

  // The control channel wakes the service thread by itself.
  bool arm() override {
    const std::lock_guard lock(mutex_);
    return arrived_.empty();
  }

  void reset(Rank peer) override {
    const std::lock_guard lock(mutex_);
    unacknowledged_.erase(peer);
  }

  Counters counters() const override { return {}; }

 protected:
  TransportContext& context_;

 private:
  // Bounds what a slow receiver holds.
  static constexpr unsigned kWindow = 32;

  struct Arrival {
    Rank sender;
    Bytes bytes;
  };

  std::mutex delivering_;
  std::mutex mutex_;
  std::map<Rank, unsigned> unacknowledged_;
  std::deque<Arrival> arrived_;
};

}  // namespace relay
