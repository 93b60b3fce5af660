#pragma once

#include <string>
#include <string_view>

#include "launcher/io/event_loop.h"

namespace gasket::launch {

// Reads a child's output and hands it on in whole lines. Only the last line, a line longer than
// kMaxLine and a prompt come without their end.
class LinePump {
 public:
  static constexpr std::size_t kMaxLine = std::size_t(4) << 20;

  // With `prompts`, an unfinished line is handed on after a short pause.
  LinePump(EventLoop& loop, FileDescriptor source, std::function<void(std::string_view)> sink,
           bool prompts = false);

  void set_paused(bool paused);

  // Hands on all that has been written so far, paused or not, finished or not.
  void drain();

 private:
  std::size_t read_some();
  void hand_on(std::size_t count);

  EventLoop& loop_;
  FileDescriptor source_;
  std::function<void(std::string_view)> sink_;
  bool prompts_;
  std::string held_;
  Subscription readable_;
  Subscription prompt_timer_;
};

}  // namespace gasket::launch
