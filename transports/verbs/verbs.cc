// InfiniBand and RoCE through libibverbs alone. The control channel has told each end all about
// the other, so a queue pair is wired on the spot.
#include "transports/rc/connector.h"
#include "transports/rc/survey.h"

namespace gasket::rc {
namespace {

constexpr int kInfinibandPriority = 80;
constexpr int kEthernetPriority = 40;  // below roce, which follows the host's routes

class DirectConnector final : public Connector {
 public:
  explicit DirectConnector(Device& device) : device_(device) {}

  bool connect(Wiring& wiring) override {
    connect_directly(device_, wiring);
    return true;
  }

 private:
  Device& device_;
};

Offer query_verbs(Services& services) {
  const std::vector<Port> ports = find_ports(read_wishes(services));
  return offer_ports(ports, ports.front().ethernet ? kEthernetPriority : kInfinibandPriority);
}

std::unique_ptr<Transport> open_verbs(TransportContext& context) {
  return open_transport(context, read_wishes(context.services()),
                        [](Device& device) { return std::make_unique<DirectConnector>(device); });
}

}  // namespace
}  // namespace gasket::rc

GASKET_COMPONENT(gasket::Transport, "verbs", gasket::rc::query_verbs, gasket::rc::open_verbs);
