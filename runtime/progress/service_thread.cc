#include "runtime/progress/service_thread.h"

#include <algorithm>

#include "runtime/base/blocked_signals.h"
#include "runtime/base/timespec.h"
#include "runtime/config/log.h"

namespace gasket {
namespace {

// It takes up to two ticks to notice that the program has stopped polling. Where ranks take turns
// on a core, each polls less often, and a tick is that much longer.
constexpr int kMostTicks = 16;
constexpr Clock::duration kTick = std::chrono::microseconds(400);
constexpr Clock::duration kParkedSleep = RunningClock::kTick;

}  // namespace

ServiceThread::ServiceThread(EventLoop& events, Progress& progress,
                             const std::vector<int>& descriptors,
                             std::function<void()> on_lack_of_memory)
    : events_(events),
      progress_(progress),
      on_lack_of_memory_(std::move(on_lack_of_memory)),
      tick_(kTick * std::clamp(int(progress.crowding_), 1, kMostTicks)),
      watched_{{events.descriptor(), POLLIN, 0}} {
  for (const int descriptor : descriptors) watched_.push_back({descriptor, POLLIN, 0});
  const BlockedSignals blocked;
  thread_ = std::thread([this] { run(); });
}

ServiceThread::~ServiceThread() {
  stopping_ = true;
  events_.wake();
  thread_.join();
}

void ServiceThread::run() {
  ::pthread_setname_np(::pthread_self(), "gasket-service");
  while (!stopping_) {
    try {
      serve_once();
    } catch (const std::exception& error) {
      if (status_of(error) == Status::out_of_memory) {
        on_lack_of_memory_();
      } else {
        log::error("{}", error.what());
      }
      next_sleep_ = kTick;
    }
  }
}

void ServiceThread::serve_once() {
  const timespec timeout = to_timespec(std::min(next_sleep_, events_.until_next_timer()));
  const int ready = ::ppoll(watched_.data(), armed_ ? watched_.size() : 1, &timeout, nullptr);
  if (ready < 0 && errno != EINTR) std::this_thread::sleep_for(kTick);  // then look without it
  announced_ = ready != 0;

  bool handled_events = (ready < 0 || watched_[0].revents != 0) && events_.dispatch();
  handled_events |= events_.run_timers();
  if (handled_events) progress_.wake_waiters();
  next_sleep_ = prepare_to_sleep(handled_events);
}

Clock::duration ServiceThread::prepare_to_sleep(bool handled_events) {
  // Whether the program still polls shows only after a whole tick. Arming any sooner would have
  // each wake-up that is already under way cause further ones.
  if (const Clock::duration left = standby_end_ - Clock::now(); left > Clock::duration::zero()) {
    if (progress_.drain() != Found::nothing) progress_.wake_waiters();
    return left;
  }

  // It stays parked through a quiet wake-up, so that an idle rank interrupts nobody with fences.
  const bool was_parked = progress_.service_parked_;
  const bool was_armed = std::exchange(armed_, false);
  const bool was_called = announced_ || handled_events;
  const Found by_program = progress_.program_found_.exchange(Found::nothing);
  const bool program_waits = progress_.program_waits_.exchange(false);
  const bool competes = by_program == Found::announced_work;
  // Work that wakes nobody is left to a program that polls, but for the poll that follows arming.
  const bool leaves_work = competes || (by_program == Found::work && !was_armed);
  const Found found = leaves_work && !was_called ? Found::nothing : progress_.drain();
  if (found != Found::nothing) progress_.wake_waiters();
  // On a crowded host this thread wins every race for a message, although another is waiting for
  // it.
  if (competes || (program_waits && found == Found::announced_work)) {
    progress_.service_parked_ = false;
    standby_end_ = Clock::now() + tick_;
    return tick_;
  }

  // Parking comes only after a tick in which nothing was announced. That spares a busy program its
  // calls to `attend`, and lets a source arm itself without a fence against its senders.
  const bool parks = was_armed && !was_called && found != Found::announced_work;
  progress_.service_parked_ = parks;
  if (parks && !was_parked) heavy_fence();
  armed_ = std::ranges::all_of(progress_.sources_, &ProgressSource::arm);
  if (armed_) return parks ? kParkedSleep : tick_;
  progress_.service_parked_ = false;
  return found != Found::nothing ? Clock::duration::zero() : tick_;
}

}  // namespace gasket
