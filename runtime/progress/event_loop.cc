#include "runtime/progress/event_loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>

namespace gasket {

EventLoop::Watch::Watch(EventLoop& loop, int descriptor, Handler handler)
    : loop_(loop), descriptor_(descriptor), events_(EPOLLIN) {
  const std::lock_guard lock(loop_.mutex_);
  id_ = ++loop_.last_id_;
  epoll_event event{events_, {.u64 = id_}};
  checked(::epoll_ctl(loop_.epoll_.get(), EPOLL_CTL_ADD, descriptor, &event),
          "cannot watch a descriptor");
  loop_.handlers_[id_] = std::make_shared<Handler>(std::move(handler));
}

EventLoop::Watch::~Watch() {
  const std::lock_guard lock(loop_.mutex_);
  ::epoll_ctl(loop_.epoll_.get(), EPOLL_CTL_DEL, descriptor_, nullptr);
  loop_.handlers_.erase(id_);
}

void EventLoop::Watch::wait_for(bool readable, bool writable) {
  epoll_event event{(readable ? EPOLLIN : 0U) | (writable ? EPOLLOUT : 0U), {.u64 = id_}};
  if (std::exchange(events_, std::uint32_t(event.events)) == event.events) return;
  ::epoll_ctl(loop_.epoll_.get(), EPOLL_CTL_MOD, descriptor_, &event);
}

EventLoop::EventLoop()
    : epoll_(checked(::epoll_create1(EPOLL_CLOEXEC), "cannot create an event loop")),
      wake_(checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an event loop")),
      wake_watch_(*this, wake_.get(), [this] {
        eventfd_t count;
        ::eventfd_read(wake_.get(), &count);
      }) {}

void EventLoop::after(Clock::duration delay, Handler task) {
  {
    const std::lock_guard lock(mutex_);
    timers_.emplace(Clock::now() + delay, std::move(task));
  }
  wake();
}

void EventLoop::wake() { ::eventfd_write(wake_.get(), 1); }

Clock::duration EventLoop::until_next_timer() {
  const std::lock_guard lock(mutex_);
  if (timers_.empty()) return Clock::duration::max();
  return std::max(timers_.begin()->first - Clock::now(), Clock::duration::zero());
}

bool EventLoop::dispatch() {
  std::array<epoll_event, 64> events;
  const int count = ::epoll_wait(epoll_.get(), events.data(), int(events.size()), 0);
  for (int index = 0; index < count; ++index) {
    std::unique_lock lock(mutex_);
    const auto found = handlers_.find(std::uint64_t(events[index].data.u64));
    if (found == handlers_.end()) continue;
    const std::shared_ptr<Handler> handler = found->second;
    lock.unlock();
    (*handler)();
  }
  return count > 0;
}

Clock::time_point EventLoop::running_time() {
  const std::lock_guard lock(mutex_);
  return running_clock_.now();
}

bool EventLoop::run_timers() {
  running_time();  // that clock must be read regularly
  const Clock::time_point now = Clock::now();
  for (bool ran = false;; ran = true) {
    std::unique_lock lock(mutex_);
    if (timers_.empty() || timers_.begin()->first > now) return ran;
    const Handler task = std::move(timers_.extract(timers_.begin()).mapped());
    lock.unlock();
    task();
  }
}

}  // namespace gasket
