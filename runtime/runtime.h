#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/collective/group_table.h"
#include "runtime/environment.h"
#include "runtime/memory/notifications.h"
#include "runtime/passive/passive.h"
#include "runtime/progress/service_thread.h"
#include "runtime/queue/active_messages.h"
#include "runtime/queue/atomics.h"
#include "runtime/queue/one_sided.h"

namespace gasket {

// One rank's part of a running job: builds the parts, wires them together and takes them down.
// Each may use only those above it.
class Runtime {
 public:
  // All that the ranks have agreed on so far.
  struct Founding {
    Job job;
    Limits limits;
    double crowding;
    FileDescriptor tcp_listener;
    std::optional<Candidate> local_transport;
    std::optional<Candidate> network_transport;
    bool hosts_share_memory;
    std::string transport_name;
  };

  // Throws Error.
  Runtime(Environment& surroundings, Founding founding);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  // Waits until what was posted has taken effect, or a peer has made no progress for the failure
  // timeout. That is an error if the program's own requests are affected.
  Status deliver_everything(const Deadline& deadline);

  // Stops the service thread. In good order, the peers and the launcher hear that this is no death.
  void stop(bool in_good_order);

  Environment& environment;
  const Job job;
  const Limits limits;
  const std::string transport_name;
  const std::chrono::seconds failure_timeout;

  EventLoop events;
  Progress progress;
  Channel channel;
  Membership membership;
  Routes routes;
  Directory directory;
  SegmentTable segments;
  Notifications notifications;
  QueueSet queues;
  OneSided one_sided;
  Atomics atomics;
  Messenger messenger;
  Receiver receiver;
  ActiveMessages active_messages;
  Passive passive;
  GatherInbox gather_inbox;
  AgreementTable agreements;
  Pipes pipes;
  std::optional<GroupTable> groups;

 private:
  void release_transports();

  std::optional<ServiceThread> service_;
};

}  // namespace gasket
