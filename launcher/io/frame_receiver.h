#pragma once

#include <memory>
#include <string>

#include "launcher/io/event_loop.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// The receiving half of a connection: turns bytes into frames, and notices silence. Either handler
// may destroy it.
class FrameReceiver {
 public:
  struct Handlers {
    std::function<void(const Frame&)> frame;
    std::function<void(const std::string& cause)> closed;  // once, and last
  };

  FrameReceiver(EventLoop& loop, Handlers handlers);

  void take(ByteView bytes);

  // Takes its bytes from there, until the end.
  void read_from(FileDescriptor descriptor);

  // Handles what has arrived, without waiting for the loop to notice it.
  void catch_up();

  // A longer payload closes the connection.
  void limit_payload(std::size_t limit) { payload_limit_ = limit; }

  // Frames begin after `greeting`. What a login script prints before it goes to `noise`.
  void expect_greeting(std::string_view greeting, std::function<void(const std::string&)> noise);

  // Closes the connection when nothing has come for `silence_limit(timeout)`, unless the sender has
  // paused its heartbeats. It has `head_start` more for its first sign.
  void watch_silence(std::chrono::seconds timeout, std::chrono::seconds head_start = {});

 private:
  bool read_some();
  bool handle_frames();
  void restart_silence_timer(std::chrono::seconds head_start = {});
  void close(const std::string& cause);

  EventLoop& loop_;
  FileDescriptor source_;
  std::shared_ptr<const Handlers> handlers_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  FrameReader reader_;
  std::size_t payload_limit_ = UINT32_MAX;
  std::string_view greeting_;
  std::function<void(const std::string&)> noise_;
  std::optional<std::chrono::seconds> timeout_;
  bool heartbeats_paused_ = false;
  Subscription readable_;
  Subscription silence_;
};

}  // namespace gasket::launch
