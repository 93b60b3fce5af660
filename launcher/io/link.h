#pragma once

#include "launcher/io/frame_receiver.h"
#include "launcher/io/frame_sender.h"

namespace gasket::launch {

// Frames in both directions. Either handler may destroy the link.
class Link : public FrameSender, public FrameReceiver {
 public:
  Link(EventLoop& loop, FileDescriptor in, FileDescriptor out, Handlers handlers)
      : FrameSender(loop, std::move(out)), FrameReceiver(loop, std::move(handlers)) {
    read_from(std::move(in));
  }
  Link(EventLoop& loop, FileDescriptor socket, Handlers handlers)
      : FrameSender(loop, FileDescriptor::duplicate(socket.get())),
        FrameReceiver(loop, std::move(handlers)) {
    read_from(std::move(socket));
  }

  // Both ends call it.
  void exchange_heartbeats(std::chrono::seconds timeout, std::chrono::seconds head_start = {}) {
    start_heartbeats(timeout);
    watch_silence(timeout, head_start);
  }
};

}  // namespace gasket::launch
