#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "runtime/base/spin_lock.h"
#include "runtime/plugin/transport.h"

namespace gasket {

// A rank's way to itself. The core reaches its own memory directly, so only messages come here.
// They wait for `progress`, because a handler may need the locks that the sender holds.
class Loopback final : public Transport {
 public:
  explicit Loopback(TransportContext& context) : context_(context) {}

  Capabilities capabilities() const override { return {.max_message = 65536, .maps_memory = true}; }
  std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                   const Message& trailer) override;
  bool progress() override { return has_messages_.load(std::memory_order_relaxed) && deliver(); }
  bool arm() override { return !has_messages_; }

  std::unique_ptr<LocalMemory> register_memory(const MemoryRange&) override { return nullptr; }
  std::unique_ptr<RemoteMemory> attach(Rank, ByteView, FileDescriptor) override { return nullptr; }
  void handle_control(ControlMessage) override {}
  void reset(Rank) override {}
  Counters counters() const override { return {}; }

 private:
  bool deliver();

  TransportContext& context_;
  std::atomic<bool> has_messages_{false};
  SpinLock delivering_;
  std::mutex mutex_;
  std::deque<Bytes> messages_;
};

}  // namespace gasket
