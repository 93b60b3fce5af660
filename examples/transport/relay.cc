// c++ -O2 -shared relay.cc $(pkg-config --cflags --libs gasket-plugin) -o transport_relay.so
// GASPI_PLUGIN_PATH=$PWD GASPI_TRANSPORT=relay gaspi_run -n 2 PROGRAM
#include "relay.h"

namespace relay {
namespace {

Offer query(Services& /*services*/) { return {1, "messages over the control channel"}; }

std::unique_ptr<Transport> open(TransportContext& context) {
  return std::make_unique<Relay>(context);
}

}  // namespace
}  // namespace relay

GASKET_COMPONENT(gasket::Transport, "relay", relay::query, relay::open);
