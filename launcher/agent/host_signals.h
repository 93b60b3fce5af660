// A signal for a job may be sent to any of its processes on a host, or to all of them. Slurm, for
// one, signals a step's every process with proctrack/linuxproc, but only its task, the keeper, with
// proctrack/cgroup. So the keeper tells the agent of its signals, and so does a witness: an idle
// process that nobody would single out, and that therefore gets what the ranks get directly.
#pragma once

#include <list>

#include "launcher/io/event_loop.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// For the keeper, which has blocked all signals: writes each one's number to `pipe`. Returns when
// `child` has ended, with its wait status.
int report_signals(const FileDescriptor& pipe, pid_t child);

// The agent's side.
class HostSignals {
 public:
  struct Handlers {
    std::function<void(int signal, Recipient)> received;
    Callback keeper_ended;
  };

  // Starts the witness, which lives no longer than this process.
  HostSignals(EventLoop& loop, FileDescriptor from_keeper, Handlers handlers);

  // Spares `kill_descendants` a search of /proc.
  void end_witness();

  // Whether the ranks have lately received this signal directly. True once for each time.
  bool take_direct_delivery(int signal);

 private:
  struct Delivery {
    int signal;
    Subscription expiry;
  };

  FileDescriptor start_witness();
  void read_keeper();
  void read_witness();

  EventLoop& loop_;
  Handlers handlers_;
  FileDescriptor from_keeper_;
  pid_t witness_ = 0;
  FileDescriptor from_witness_;
  std::list<Delivery> direct_deliveries_;
  SignalWatch own_signals_;
  Subscription keeper_readable_;
  Subscription witness_readable_;
};

}  // namespace gasket::launch
