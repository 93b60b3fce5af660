#pragma once

#include <memory>
#include <string>

#include "launcher/io/send_queue.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

inline SharedBytes share(const Frame& frame) { return std::make_shared<Bytes>(frame.encode()); }

inline constexpr int kHeartbeatsPerTimeout = 8;

// The longest silence of a connection that outlasts an outage shorter than `timeout`. TCP doubles
// the pause between retransmissions, so it may come back only after twice the outage.
constexpr std::chrono::seconds silence_limit(std::chrono::seconds timeout) {
  return 2 * timeout +
         std::chrono::ceil<std::chrono::seconds>(Clock::duration(timeout) / kHeartbeatsPerTimeout);
}

// Frames in both directions. Either handler may destroy the link.
class Link {
 public:
  struct Handlers {
    std::function<void(const Frame&)> frame;
    std::function<void(const std::string& cause)> closed;  // once, and last
  };

  Link(EventLoop& loop, FileDescriptor in, FileDescriptor out, Handlers handlers);
  Link(EventLoop& loop, FileDescriptor socket, Handlers handlers);

  void send(const Frame& frame) { send(share(frame)); }
  void send(SharedBytes encoded) { out_.push(std::move(encoded)); }
  bool all_sent() const { return out_.empty(); }

  // Handles what has arrived, without waiting for the loop to notice it.
  void catch_up();

  // A longer payload closes the link.
  void limit_payload(std::size_t limit) { payload_limit_ = limit; }

  // Frames begin after `greeting`. What a login script prints before it goes to `noise`.
  void expect_greeting(std::string_view greeting, std::function<void(const std::string&)> noise);

  // Sends heartbeats, and closes the link when nothing has come for `silence_limit(timeout)`.
  // The other side has `head_start` more for its first sign.
  void watch_silence(std::chrono::seconds timeout, std::chrono::seconds head_start = {});
  void ignore_silence();

 private:
  void start_reading();
  bool receive();
  void beat(Clock::duration interval);
  void expect_sign_of_life(std::chrono::seconds limit);
  void close(const std::string& cause);

  EventLoop& loop_;
  FileDescriptor in_;
  SendQueue out_;
  std::shared_ptr<const Handlers> handlers_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  FrameReader reader_;
  std::size_t payload_limit_ = UINT32_MAX;
  std::string_view greeting_;
  std::function<void(const std::string&)> noise_;
  std::chrono::seconds patience_{};
  Subscription readable_;
  Subscription heartbeat_;
  Subscription silence_;
};

}  // namespace gasket::launch
