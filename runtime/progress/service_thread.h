#pragma once

#include <poll.h>

#include <atomic>
#include <thread>
#include <vector>

#include "runtime/progress/progress.h"

namespace gasket {

// The one background thread of a rank. It serves the control channel, and drives the transports
// while no thread of the program does. It never spins.
class ServiceThread {
 public:
  // `descriptors` announce work for the progress sources once those are armed.
  ServiceThread(EventLoop& events, Progress& progress, const std::vector<int>& descriptors,
                std::function<void()> on_lack_of_memory);
  ServiceThread(const ServiceThread&) = delete;
  ServiceThread& operator=(const ServiceThread&) = delete;
  ~ServiceThread();

 private:
  void run();
  void serve_once();
  Clock::duration prepare_to_sleep(bool handled_events);

  EventLoop& events_;
  Progress& progress_;
  const std::function<void()> on_lack_of_memory_;
  const Clock::duration tick_;
  std::vector<pollfd> watched_;  // the event loop first
  bool armed_ = false;
  bool announced_ = false;
  Clock::time_point standby_end_;
  Clock::duration next_sleep_{};
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace gasket
