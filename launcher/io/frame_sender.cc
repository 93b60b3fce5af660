#include "launcher/io/frame_sender.h"

#include "launcher/io/heartbeats.h"

namespace gasket::launch {

FrameSender::FrameSender(EventLoop& loop, FileDescriptor descriptor)
    : loop_(loop), queue_(loop, std::move(descriptor)) {}

void FrameSender::send(SharedBytes encoded) {
  queue_.push(encoder_ ? std::make_shared<Bytes>(encoder_(*encoded)) : std::move(encoded));
}

void FrameSender::start_heartbeats(std::chrono::seconds timeout) {
  interval_ = heartbeat_interval(timeout);
  schedule_heartbeat();
}

void FrameSender::set_suspended(bool suspended) {
  if (std::exchange(suspended_, suspended) == suspended) return;
  send(Frame{suspended ? Kind::heartbeats_paused : Kind::heartbeat});
  schedule_heartbeat();
}

void FrameSender::schedule_heartbeat() {
  heartbeat_ = {};
  if (suspended_ || !interval_) return;
  heartbeat_ = loop_.after(*interval_, [this] {
    if (all_sent()) send(Frame{Kind::heartbeat});
    schedule_heartbeat();
  });
}

}  // namespace gasket::launch
