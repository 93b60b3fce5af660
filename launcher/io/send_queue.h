#pragma once

#include <deque>
#include <memory>

#include "launcher/io/event_loop.h"
#include "runtime/base/bytes.h"

namespace gasket::launch {

// One copy serves all the receivers of a broadcast.
using SharedBytes = std::shared_ptr<const Bytes>;

// Writes to a descriptor and never blocks. Once the reader has gone, it drops what it is given.
class SendQueue {
 public:
  SendQueue(EventLoop& loop, FileDescriptor descriptor);

  void push(SharedBytes bytes);

  bool empty() const { return waiting_.empty(); }

 private:
  void write_some();

  EventLoop& loop_;
  FileDescriptor descriptor_;
  std::deque<SharedBytes> waiting_;
  std::size_t written_ = 0;
  bool broken_ = false;
  Subscription writable_;
};

}  // namespace gasket::launch
