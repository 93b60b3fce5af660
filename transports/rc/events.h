// Descriptors to sleep on.
#pragma once

#include <sys/epoll.h>

#include "runtime/base/file_descriptor.h"

namespace gasket::rc {

inline void make_nonblocking(int descriptor) {
  checked(::fcntl(descriptor, F_SETFL, O_NONBLOCK), "cannot make an event channel non-blocking");
}

// Readable while any of its members is.
class DescriptorSet {
 public:
  DescriptorSet() : set_(checked(::epoll_create1(EPOLL_CLOEXEC), "cannot watch for events")) {}

  void add(int descriptor) {
    epoll_event interest{.events = EPOLLIN, .data = {}};
    checked(::epoll_ctl(get(), EPOLL_CTL_ADD, descriptor, &interest), "cannot watch for events");
  }
  bool readable() const {
    epoll_event event{};
    return ::epoll_wait(get(), &event, 1, 0) > 0;
  }
  int get() const { return set_.get(); }

 private:
  FileDescriptor set_;
};

}  // namespace gasket::rc
