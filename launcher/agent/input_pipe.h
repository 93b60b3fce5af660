#pragma once

#include "launcher/io/child.h"
#include "launcher/io/event_loop.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// The stdin of a rank 0 that cannot inherit gaspi_run's. It reports how much the rank has read.
class InputPipe {
 public:
  // Asks for the first bytes.
  InputPipe(EventLoop& loop, std::function<void(const Frame&)> upward);

  int read_end() const { return pipe_.read_end.get(); }

  // No bytes mean the end.
  void feed(Bytes bytes);

  // The rank has ended.
  void close();

 private:
  void write_some();
  void report(std::size_t taken, bool wants_more);

  EventLoop& loop_;
  std::function<void(const Frame&)> upward_;
  Pipe pipe_ = Pipe::open();
  Bytes bytes_;
  std::size_t written_ = 0;
  Subscription emptied_;
};

}  // namespace gasket::launch
