// What the verbs and roce transports each supply: a way to wire a queue pair.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/plugin/transport.h"
#include "transports/rc/device.h"
#include "transports/rc/path.h"

namespace gasket::rc {

// One end of a connection, as a connector sees it. It stays in place until `forget`.
struct Wiring {
  std::uint64_t id = 0;  // never 0, and never used again by this rank
  Rank peer = 0;
  ibv_qp* pair = nullptr;
  Endpoint local;

  // Known from `connect` on.
  std::uint64_t peer_id = 0;
  Endpoint remote;
};

// One thread at a time. `prepare` and `connect` may throw Error.
class Connector {
 public:
  // How wiring ended after `connect` had returned, or before it was called.
  struct Outcome {
    std::uint64_t id;
    std::string failure;  // cause and cure; empty if the queue pair is ready to send
  };

  virtual ~Connector() = default;

  // Comes first, and may add to `local` before the peer is told.
  virtual void prepare(Wiring& /*wiring*/) {}

  // Returns whether the queue pair is ready to send now. Otherwise there is an Outcome.
  virtual bool connect(Wiring& wiring) = 0;

  virtual void forget(const Wiring& /*wiring*/) {}

  // Readable when `handle_events` has work; -1 for none.
  virtual int descriptor() const { return -1; }
  virtual std::vector<Outcome> handle_events() { return {}; }
};

using MakeConnector = std::function<std::unique_ptr<Connector>(Device&)>;

inline void connect_directly(Device& device, const Wiring& wiring) {
  connect_pair(*wiring.pair,
               direct_transitions(device.port(), wiring.local, wiring.remote, device.wishes()));
}

// Opens one of the best ports, by this rank's place on its host. Throws Error.
std::unique_ptr<Transport> open_transport(TransportContext& context, const Wishes& wishes,
                                          const MakeConnector& make_connector);

}  // namespace gasket::rc
