#pragma once

#include <list>
#include <map>

#include "launcher/io/event_loop.h"
#include "launcher/placement.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// Makes one signal of those that several of the job's processes receive at about the same time.
class SignalMerger {
 public:
  // `pass_on` is called `window` after the first arrival, when a sender that signals every process
  // has got to the ranks too.
  SignalMerger(EventLoop& loop, Clock::duration window, std::function<void(int signal)> pass_on)
      : loop_(loop), window_(window), pass_on_(std::move(pass_on)) {}

  void note(int signal, Recipient recipient, HostIndex host = 0);

 private:
  // Arrivals of one signal with no gap as long as the window.
  struct Burst {
    std::map<std::pair<Recipient, HostIndex>, unsigned> arrivals;
    unsigned signals = 0;  // the most that one process has received
    Subscription end;
  };

  EventLoop& loop_;
  Clock::duration window_;
  std::function<void(int)> pass_on_;
  std::map<int, Burst> bursts_;
  std::list<Subscription> delayed_;
};

}  // namespace gasket::launch
