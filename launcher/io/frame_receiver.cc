#include "launcher/io/frame_receiver.h"

#include "launcher/io/child.h"
#include "launcher/io/heartbeats.h"
#include "runtime/base/text.h"

namespace gasket::launch {

FrameReceiver::FrameReceiver(EventLoop& loop, Handlers handlers)
    : loop_(loop), handlers_(std::make_shared<Handlers>(std::move(handlers))) {}

void FrameReceiver::take(ByteView bytes) {
  reader_.append(bytes);
  handle_frames();
}

void FrameReceiver::read_from(FileDescriptor descriptor) {
  source_ = std::move(descriptor);
  make_non_blocking(source_);
  readable_ = loop_.when_readable(source_.get(), [this] { read_some(); });
}

void FrameReceiver::catch_up() {
  while (readable_ && read_some()) {
  }
}

// True if this object still exists and may have more.
bool FrameReceiver::read_some() {
  const auto read = reader_.read_from(source_.get());
  if (read == FrameReader::Read::end) close("the connection was closed");
  return read == FrameReader::Read::some && handle_frames();
}

// Likewise.
bool FrameReceiver::handle_frames() {
  restart_silence_timer();
  if (!greeting_.empty()) {
    std::string skipped;
    const bool greeted = reader_.skip_past(greeting_, skipped);
    if (!skipped.empty()) noise_(skipped);
    if (!greeted) return true;
    greeting_ = {};
  }
  const std::weak_ptr alive = alive_;
  const auto handlers = handlers_;
  while (!alive.expired()) {
    std::optional<Frame> frame;
    try {
      frame = reader_.next(payload_limit_);
    } catch (const Error& error) {
      close(error.what());
      return false;
    }
    if (!frame) return true;
    if (frame->kind == Kind::heartbeat || frame->kind == Kind::heartbeats_paused) {
      heartbeats_paused_ = frame->kind == Kind::heartbeats_paused;
      restart_silence_timer();
    } else {
      handlers->frame(*frame);
    }
  }
  return false;
}

void FrameReceiver::expect_greeting(std::string_view greeting,
                                    std::function<void(const std::string&)> noise) {
  greeting_ = greeting;
  noise_ = std::move(noise);
}

void FrameReceiver::watch_silence(std::chrono::seconds timeout, std::chrono::seconds head_start) {
  timeout_ = timeout;
  restart_silence_timer(head_start);
}

void FrameReceiver::restart_silence_timer(std::chrono::seconds head_start) {
  silence_ = {};
  if (!timeout_ || heartbeats_paused_) return;
  const std::chrono::seconds limit = silence_limit(*timeout_) + head_start;
  silence_ = loop_.after(
      limit, [this, limit] { close(text("it has been silent for {} s", limit.count())); });
}

void FrameReceiver::close(const std::string& cause) {
  readable_ = {};
  silence_ = {};
  const auto handlers = handlers_;
  handlers->closed(cause);
}

}  // namespace gasket::launch
