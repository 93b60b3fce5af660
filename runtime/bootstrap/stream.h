#pragma once

#include <poll.h>
#include <sys/socket.h>

#include "runtime/base/bytes.h"
#include "runtime/base/system.h"

namespace gasket::launch {

// For short messages to a launcher, which always reads. False if it has gone.
inline bool send_whole(int socket, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes = bytes.subspan(std::size_t(count));
    } else if (errno == EAGAIN) {
      await_descriptor(socket, POLLOUT, Deadline::never());
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace gasket::launch
