#pragma once

#include <atomic>
#include <mutex>
#include <unordered_set>

#include "runtime/base/text.h"
#include "runtime/plugin/transport.h"
#include "transports/rc/device.h"

namespace gasket::rc {

// Tells the core once about each peer whose traffic was lost, however many lanes notice.
class Failures {
 public:
  Failures(const Device& device, TransportContext& context) : device_(device), context_(context) {}

  void report(Rank peer, std::string_view cause_and_cure) {
    const std::lock_guard guard(mutex_);
    if (!peers_.insert(peer).second) return;
    context_.link_failed(peer, text("{} to rank {} on {}: {}", device_.name(), peer,
                                    context_.host_name(peer), cause_and_cure));
  }
  bool has(Rank peer) const {
    const std::lock_guard guard(mutex_);
    return peers_.contains(peer);
  }
  void forget(Rank peer) {
    const std::lock_guard guard(mutex_);
    peers_.erase(peer);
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
  mutable std::mutex mutex_;
  std::unordered_set<Rank> peers_;
  std::atomic<bool> broken_queues_{false};
};

}  // namespace gasket::rc
