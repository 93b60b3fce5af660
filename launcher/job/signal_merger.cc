#include "launcher/job/signal_merger.h"

namespace gasket::launch {

void SignalMerger::note(int signal, Recipient recipient, HostIndex host) {
  Burst& burst = bursts_[signal];
  burst.end = loop_.after(window_, [this, signal] { bursts_.erase(signal); });
  if (++burst.arrivals[{recipient, host}] <= burst.signals) return;
  ++burst.signals;
  delayed_.push_back(loop_.after(window_, [this, signal] {
    delayed_.pop_front();
    pass_on_(signal);
  }));
}

}  // namespace gasket::launch
