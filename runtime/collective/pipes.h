#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "runtime/collective/agreement.h"
#include "runtime/collective/schedule.h"
#include "runtime/queue/receiver.h"

namespace gasket {

// The sends and receives of schedules, on the library's messages. Between two members of a group
// they match in order. The start of a send travels at once; the rest follows when the receive is
// posted, and goes straight to its target or into the reduction.
class Pipes {
 public:
  // One move under way.
  struct Flow {
    Move move;
    const NumberedCall* call;
    const Kernel* kernel;
    Rank peer;
    bool started = false;
    std::size_t done = 0;
    std::atomic<bool> finished{false};  // never, if it meets a send that does not match
  };

  Pipes(Membership& membership, AgreementTable& agreements, Messenger& messenger,
        Receiver& receiver);

  // Sends what it can without waiting. Returns whether that was anything.
  bool send(std::uint64_t group_key, Flow& flow);

  // The flow must stay where it is until it has finished, or until `close`.
  void receive(std::uint64_t group_key, Flow& flow);

  void close(std::uint64_t group_key);

  // After a repaired link: a group that has lost a message on it is abandoned.
  void check_for_losses(Rank peer);

 private:
  struct Start {
    NumberedCall call;
    std::uint64_t total;
    Bytes bytes;
  };
  struct Pipe {
    std::atomic<std::uint64_t> sends_started{0};  // written without the lock
    std::uint64_t sends_granted = 0;
    std::uint64_t starts_received = 0;
    std::uint64_t receives_posted = 0;
    std::uint64_t receives_granted = 0;
    bool has_gap = false;
    Flow* receiving = nullptr;
    std::deque<Start> early;
    std::shared_ptr<Agreement> agreement;  // from the first message that arrives
  };

  void handle(Rank sender, ByteReader body);
  void grant(std::uint64_t group_key, Rank peer, Pipe& pipe);
  static void deliver(Pipe& pipe, const NumberedCall& call, std::uint64_t total, ByteView bytes);
  std::size_t start_size(Rank peer) const;

  Membership& membership_;
  AgreementTable& agreements_;
  Messenger& messenger_;
  SpinLock lock_;
  std::map<std::pair<std::uint64_t, Rank>, Pipe> pipes_;
};

}  // namespace gasket
