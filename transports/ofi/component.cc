#include "runtime/base/text.h"
#include "transports/ofi/ofi_transport.h"

namespace gasket::ofi {
namespace {

// Below the transports that drive an adapter themselves.
constexpr int kPriority = 20;

Offer query(Services& services) {
  const Provider provider(services);
  return {kPriority, text("{} (of {})", provider.describe(), join(usable_providers(), ", "))};
}

std::unique_ptr<Transport> open(TransportContext& context) {
  return std::make_unique<OfiTransport>(context);
}

}  // namespace
}  // namespace gasket::ofi

GASKET_COMPONENT(gasket::Transport, "ofi", gasket::ofi::query, gasket::ofi::open);
