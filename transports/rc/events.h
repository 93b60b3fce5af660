// Descriptors to sleep on.
#pragma once

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "runtime/base/deadline.h"
#include "runtime/base/file_descriptor.h"

namespace gasket::rc {

inline void make_nonblocking(int descriptor) {
  checked(::fcntl(descriptor, F_SETFL, O_NONBLOCK), "cannot make an event channel non-blocking");
}

// For a descriptor that has hung up, and so would wake a sleeper for ever. It stays its owner's.
inline void silence(int descriptor) {
  const FileDescriptor silent(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  ::dup3(silent.get(), descriptor, O_CLOEXEC);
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

// Readable from the time last set on.
class Alarm {
 public:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  Alarm()
      : timer_(checked(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "cannot make a timer")) {}

  void set(Clock::time_point time) {
    itimerspec setting{};
    if (time != kNever) {
      const std::int64_t nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
      setting.it_value = {nanoseconds / std::nano::den, nanoseconds % std::nano::den};
    }
    ::timerfd_settime(get(), TFD_TIMER_ABSTIME, &setting, nullptr);
  }
  int get() const { return timer_.get(); }

 private:
  FileDescriptor timer_;
};

}  // namespace gasket::rc
