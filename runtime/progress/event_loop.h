#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/base/deadline.h"
#include "runtime/base/file_descriptor.h"
#include "runtime/base/running_clock.h"

namespace gasket {

// The descriptors and timers of the service thread, which alone runs their handlers. Any thread may
// add them.
class EventLoop {
 public:
  using Handler = std::function<void()>;

  // Calls its handler while a descriptor is ready; possibly once more after it has ended.
  class Watch {
   public:
    Watch(EventLoop& loop, int descriptor, Handler handler);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    // It starts out waiting to read.
    void wait_for(bool readable, bool writable);

   private:
    EventLoop& loop_;
    int descriptor_;
    std::uint64_t id_;
    std::uint32_t events_;
  };

  EventLoop();

  // Tasks without a delay run in the order of these calls.
  void after(Clock::duration delay, Handler task);
  void soon(Handler task) { after(Clock::duration::zero(), std::move(task)); }

  // Makes `descriptor` readable until the next `dispatch`.
  void wake();

  int descriptor() const { return epoll_.get(); }
  Clock::duration until_next_timer();

  // A clock that stands still while the process is suspended.
  Clock::time_point running_time();

  // Each returns whether it ran a handler.
  bool dispatch();
  bool run_timers();

 private:
  FileDescriptor epoll_;
  FileDescriptor wake_;
  std::mutex mutex_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, std::shared_ptr<Handler>> handlers_;
  std::multimap<Clock::time_point, Handler> timers_;
  RunningClock running_clock_;
  Watch wake_watch_;
};

}  // namespace gasket
