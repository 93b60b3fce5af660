#include "launcher/io/link.h"

#include "launcher/io/child.h"
#include "runtime/base/text.h"

namespace gasket::launch {

Link::Link(EventLoop& loop, FileDescriptor in, FileDescriptor out, Handlers handlers)
    : loop_(loop),
      in_(std::move(in)),
      out_(loop, std::move(out)),
      handlers_(std::make_shared<Handlers>(std::move(handlers))) {
  start_reading();
}

Link::Link(EventLoop& loop, FileDescriptor socket, Handlers handlers)
    : loop_(loop),
      in_(std::move(socket)),
      out_(loop, FileDescriptor::duplicate(in_.get())),
      handlers_(std::make_shared<Handlers>(std::move(handlers))) {
  start_reading();
}

void Link::start_reading() {
  make_non_blocking(in_);
  readable_ = loop_.when_readable(in_.get(), [this] { receive(); });
}

void Link::catch_up() {
  while (readable_ && receive()) {
  }
}

// True if the link still exists and may have more.
bool Link::receive() {
  const auto read = reader_.read_from(in_.get());
  if (read == FrameReader::Read::end) close("the connection was closed");
  if (read != FrameReader::Read::some) return false;
  if (silence_) expect_sign_of_life(patience_);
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
    if (frame->kind != Kind::heartbeat) handlers->frame(*frame);
  }
  return false;
}

void Link::expect_greeting(std::string_view greeting,
                           std::function<void(const std::string&)> noise) {
  greeting_ = greeting;
  noise_ = std::move(noise);
}

void Link::watch_silence(std::chrono::seconds timeout, std::chrono::seconds head_start) {
  patience_ = silence_limit(timeout);
  beat(Clock::duration(timeout) / kHeartbeatsPerTimeout);
  expect_sign_of_life(patience_ + head_start);
}

void Link::ignore_silence() {
  heartbeat_ = {};
  silence_ = {};
}

void Link::beat(Clock::duration interval) {
  if (all_sent()) send(Frame{Kind::heartbeat});
  heartbeat_ = loop_.after(interval, [this, interval] { beat(interval); });
}

void Link::expect_sign_of_life(std::chrono::seconds limit) {
  silence_ = loop_.after(
      limit, [this, limit] { close(text("it has been silent for {} s", limit.count())); });
}

void Link::close(const std::string& cause) {
  readable_ = {};
  ignore_silence();
  const auto handlers = handlers_;
  handlers->closed(cause);
}

}  // namespace gasket::launch
