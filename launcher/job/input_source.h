#pragma once

#include "launcher/io/event_loop.h"
#include "runtime/base/bytes.h"

namespace gasket::launch {

// gaspi_run's stdin, for a rank 0 that cannot inherit it. A file, a pipe or a socket loses only the
// bytes that the rank has read, so that the rest is left to the script. A terminal cannot do that.
class InputSource {
 public:
  // `send` is given no bytes at the end of the input.
  InputSource(EventLoop& loop, int descriptor, std::function<void(Bytes)> send)
      : loop_(loop), descriptor_(descriptor), send_(std::move(send)) {}

  // Sends the next bytes, once there are any.
  void offer();

  // The rank has read so many of those last sent.
  void consume(std::size_t count);

  void stop() { readable_ = {}; }

 private:
  enum class Type { file, pipe, socket, other };

  Type type() const;
  ssize_t peek(Bytes& chunk) const;

  EventLoop& loop_;
  int descriptor_;
  std::function<void(Bytes)> send_;
  Subscription readable_;
};

}  // namespace gasket::launch
