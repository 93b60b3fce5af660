#pragma once

#include <optional>

#include "launcher/io/send_queue.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

inline SharedBytes share(const Frame& frame) { return std::make_shared<Bytes>(frame.encode()); }

// The sending half of a connection: frames, and heartbeats between them.
class FrameSender {
 public:
  FrameSender(EventLoop& loop, FileDescriptor descriptor);

  void send(const Frame& frame) { send(share(frame)); }
  void send(SharedBytes encoded);
  bool all_sent() const { return queue_.empty(); }

  // For a channel that cannot carry bytes as they are.
  void encode_with(std::function<Bytes(ByteView)> encoder) { encoder_ = std::move(encoder); }

  // For a receiver that watches its silence with this timeout.
  void start_heartbeats(std::chrono::seconds timeout);

  // While this process may be stopped, the receiver allows any silence.
  void set_suspended(bool suspended);

 private:
  void schedule_heartbeat();

  EventLoop& loop_;
  SendQueue queue_;
  std::function<Bytes(ByteView)> encoder_;
  std::optional<Clock::duration> interval_;
  bool suspended_ = false;
  Subscription heartbeat_;
};

}  // namespace gasket::launch
