// Asks this host's adapters for the facts that ports.h decides on.
#pragma once

#include <string>
#include <vector>

#include "transports/rc/handles.h"
#include "transports/rc/ports.h"

namespace gasket::rc {

// These throw Error.
Owned<ibv_context> open_adapter(const std::string& name);
ibv_device_attr query_adapter(ibv_context& adapter);
PortFacts query_port(ibv_context& adapter, unsigned number);
std::vector<Port> find_ports(const Wishes& wishes);

// An offer to work on `ports`, which is a last resort if they are not active.
Offer offer_ports(const std::vector<Port>& ports, int priority);

}  // namespace gasket::rc
