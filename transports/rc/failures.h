#pragma once

#include <atomic>

#include "runtime/base/text.h"
#include "runtime/plugin/transport.h"
#include "transports/rc/device.h"

namespace gasket::rc {

// Carries the news of lost traffic to the core, and to whoever closes queue pairs.
class Failures {
 public:
  Failures(const Device& device, TransportContext& context) : device_(device), context_(context) {}

  void report(Rank peer, std::string_view cause_and_cure) {
    context_.link_failed(peer, text("{}: {}", device_.name(), cause_and_cure));
  }

  // The data path finds a queue pair broken; closing it is left to the next look at events.
  void note_broken_queue() {
    broken_queues_ = true;
    context_.wake();
  }
  bool take_broken_queues() { return broken_queues_.exchange(false); }

 private:
  const Device& device_;
  TransportContext& context_;
  std::atomic<bool> broken_queues_{false};
};

}  // namespace gasket::rc
