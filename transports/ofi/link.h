#pragma once

#include <deque>
#include <vector>

#include "runtime/base/deadline.h"
#include "runtime/plugin/transport.h"
#include "transports/ofi/domain.h"
#include "transports/ofi/stream.h"

namespace gasket::ofi {

struct Request;

// All that this rank knows of one peer. The lanes share it.
struct Link {
  struct Flush {
    Cookie cookie;
    std::uint16_t probe;
  };

  // The state of this rank's traffic to the peer, which a reset forgets.
  struct Outgoing {
    OutgoingStream stream;
    Clock::time_point asked_at;  // for the peer's address, and its greeting
    bool owes_greeting = false;
    bool is_greeted = false;
    std::uint16_t messages_at_last_look = 0;
    bool connected = false;  // the provider has accepted something
    bool failed = false;
    unsigned requests = 0;                      // that the provider holds
    std::array<unsigned, kLaneCount> writes{};  // among them
    Clock::time_point waiting_since;
  };

  explicit Link(Rank rank) : peer(rank) {}

  bool has_address() const { return address != FI_ADDR_NOTAVAIL; }

  Rank peer;
  Endpoint* endpoint = nullptr;  // ours
  fi_addr_t address = FI_ADDR_NOTAVAIL;
  RemoteKey fence_word{};

  // Over TCP, the peer's ends of the connections: where it listens, and where it has called from.
  Bytes listening_address;
  Bytes calling_address;

  Outgoing outgoing;
  IncomingStream incoming;
  std::vector<Request*> early;  // received before a message that was sent before them
  std::deque<Flush> flushes;
  Clock::time_point last_nudge;
  bool listed_as_owed = false;
  bool fencing = false;
  bool given_up = false;  // it has been reset, and nothing has passed since
};

}  // namespace gasket::ofi
