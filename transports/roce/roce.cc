// RoCE, with queue pairs wired by librdmacm.
#include "transports/rc/survey.h"
#include "transports/roce/managed_connector.h"

namespace gasket::rc {
namespace {

constexpr int kRocePriority = 60;

Wishes roce_wishes(const Services& services) {
  Wishes wishes = read_wishes(services);
  wishes.require_ethernet = true;
  return wishes;
}

Offer query_roce(Services& services) {
  const std::vector<Port> ports = find_ports(roce_wishes(services));
  open_event_channel();  // throws where the kernel has no connection manager
  return offer_ports(ports, kRocePriority);
}

std::unique_ptr<Transport> open_roce(TransportContext& context) {
  return open_transport(context, roce_wishes(context.services()), [&](Device& device) {
    return std::make_unique<ManagedConnector>(device, context);
  });
}

}  // namespace
}  // namespace gasket::rc

GASKET_COMPONENT(gasket::Transport, "roce", gasket::rc::query_roce, gasket::rc::open_roce);
