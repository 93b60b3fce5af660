#include "launcher/io/event_loop.h"

#include <sys/signalfd.h>

#include "launcher/io/signals.h"

namespace gasket::launch {

Subscription EventLoop::when_readable(int descriptor, Callback callback) {
  return add({{descriptor, POLLIN, 0}, Clock::time_point::max(), std::move(callback)});
}

Subscription EventLoop::when_writable(int descriptor, Callback callback) {
  return add({{descriptor, POLLOUT, 0}, Clock::time_point::max(), std::move(callback)});
}

Subscription EventLoop::after(Clock::duration delay, Callback callback) {
  return add({{-1, 0, 0}, now() + delay, std::move(callback)});
}

Subscription EventLoop::add(Entry entry) {
  entries_.emplace(next_id_, std::move(entry));
  return {this, next_id_++};
}

void EventLoop::run_until(const std::function<bool()>& done) {
  while (!done()) turn();
}

void EventLoop::turn() {
  std::vector<pollfd> watched;
  std::vector<std::uint64_t> watchers;
  std::vector<std::uint64_t> due;
  const auto now = clock_.now();
  Clock::duration patience = std::chrono::hours(1);
  for (const auto& [id, entry] : entries_) {
    if (entry.watched.fd >= 0) {
      watched.push_back(entry.watched);
      watchers.push_back(id);
    } else {
      patience = std::clamp(entry.due - now, Clock::duration::zero(),
                            std::min(patience, RunningClock::kTick));
      if (entry.due <= now) due.push_back(id);
    }
  }
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
  if (::poll(watched.data(), watched.size(), int(timeout)) < 0) {
    if (errno == EINTR) return;
    throw_system_error("cannot wait for events");
  }
  for (std::size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].revents == 0) continue;
    if (const auto found = entries_.find(watchers[index]); found != entries_.end()) {
      Callback(found->second.callback)();
    }
  }
  // Only timers that were due before the poll, so that a process which was not scheduled for a
  // while reads its messages before it takes anybody for silent.
  for (const std::uint64_t id : due) {
    if (const auto timer = entries_.extract(id)) timer.mapped().callback();
  }
}

SignalWatch::SignalWatch(EventLoop& loop, const std::vector<int>& signals,
                         std::function<void(Signal)> callback) {
  const sigset_t set = signal_set(signals);
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  descriptor_ = FileDescriptor(
      checked(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch signals"));
  subscription_ = loop.when_readable(descriptor_.get(), [this, callback = std::move(callback)] {
    signalfd_siginfo received;
    while (::read(descriptor_.get(), &received, sizeof received) > 0) {
      callback({int(received.ssi_signo), received.ssi_code == SI_KERNEL});
    }
  });
}

}  // namespace gasket::launch
