#pragma once

#include <poll.h>

#include <functional>
#include <map>
#include <vector>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/running_clock.h"

namespace gasket::launch {

using Callback = std::function<void()>;

// Calls back when descriptors are ready and, after those, when times have come. Unlike the service
// thread's loop in runtime/progress, it has one thread, its timers can be cancelled, and it uses
// poll(2), since stdin may be a plain file, which epoll refuses. Timers stand still while the
// process is suspended.
class EventLoop {
 public:
  // Lasts as long as this object, which its own callback may destroy.
  class Subscription {
   public:
    Subscription() = default;
    Subscription(Subscription&& other) noexcept
        : loop_(std::exchange(other.loop_, nullptr)), id_(other.id_) {}
    Subscription& operator=(Subscription other) noexcept {
      std::swap(loop_, other.loop_);
      std::swap(id_, other.id_);
      return *this;
    }
    ~Subscription() {
      if (loop_ != nullptr) loop_->entries_.erase(id_);
    }

    // False once a timer has fired.
    explicit operator bool() const { return loop_ != nullptr && loop_->entries_.contains(id_); }

   private:
    friend class EventLoop;
    Subscription(EventLoop* loop, std::uint64_t id) : loop_(loop), id_(id) {}

    EventLoop* loop_ = nullptr;
    std::uint64_t id_ = 0;
  };

  [[nodiscard]] Subscription when_readable(int descriptor, Callback callback);
  [[nodiscard]] Subscription when_writable(int descriptor, Callback callback);
  [[nodiscard]] Subscription after(Clock::duration delay, Callback callback);

  Clock::time_point now() { return clock_.now(); }

  void run_until(const std::function<bool()>& done);

 private:
  struct Entry {
    pollfd watched;
    Clock::time_point due;
    Callback callback;
  };

  Subscription add(Entry entry);
  void turn();

  RunningClock clock_;
  std::map<std::uint64_t, Entry> entries_;
  std::uint64_t next_id_ = 0;
};

using Subscription = EventLoop::Subscription;

struct Signal {
  int number;
  bool from_kernel;  // as from a terminal or a limit, and not from a process
};

// Blocks `signals` for good, and delivers them through the loop.
class SignalWatch {
 public:
  SignalWatch(EventLoop& loop, const std::vector<int>& signals,
              std::function<void(Signal)> callback);

 private:
  FileDescriptor descriptor_;
  Subscription subscription_;
};

}  // namespace gasket::launch
