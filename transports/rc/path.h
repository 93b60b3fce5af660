// The attributes that join two queue pairs, as pure functions of the two ends.
#pragma once

#include <array>

#include "transports/rc/ports.h"

namespace gasket::rc {

// A place in registered memory, as a peer names it.
struct RemoteAddress {
  std::uint64_t address = 0;
  std::uint64_t key = 0;
};

// What one end of a link tells the other.
struct Endpoint {
  Gid gid{};
  RemoteAddress scratch{};  // for requests that carry nothing
  std::uint32_t queue_pair = 0;
  std::uint32_t first_packet = 0;
  std::uint32_t lid = 0;
  std::uint16_t listener = 0;  // the port of librdmacm's, where there is one
  std::uint16_t pkey = 0;
  std::uint16_t mtu = 0;
  std::uint16_t reads = 0;  // the reads and atomics that may be under way, in each direction
  bool atomics = false;
  bool ethernet = false;
  bool roce_v1 = false;
  bool needs_gid = false;

  std::string describe() const;
};

// All that does not depend on the queue pair.
Endpoint endpoint_on(const Port& port, const ibv_device_attr& limits);

struct Transition {
  ibv_qp_attr attributes{};
  int mask = 0;
};

// To INIT, to RTR and to RTS.
using Transitions = std::array<Transition, 3>;

// Throws Error if the two cannot reach each other.
void check_reachable(const Endpoint& local, const Endpoint& remote);

// Sets the rights, limits, retries and what the user wished, which are the same however the path
// was found.
void apply_policy(Transitions& transitions, const Port& port, const Endpoint& local,
                  const Endpoint& remote, const Wishes& wishes);

// The whole way to a connection, with no help from a connection manager. Throws Error.
Transitions direct_transitions(const Port& port, const Endpoint& local, const Endpoint& remote,
                               const Wishes& wishes);

// Takes `pair` through `transitions`. Throws Error.
void connect_pair(ibv_qp& pair, Transitions transitions);

}  // namespace gasket::rc
