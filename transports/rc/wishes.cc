#include "transports/rc/wishes.h"

#include "runtime/base/text.h"

namespace gasket::rc {

Wishes read_wishes(const Services& services) {
  const DevicePreferences preferences = services.device_preferences();
  const auto number = [&](std::string_view name) { return services.number_setting(name); };
  Wishes wishes;
  wishes.devices = split(services.text_setting("GASPI_IB_DEVICE"), ',');
  wishes.device_index = preferences.device_index;
  wishes.port = number("GASPI_IB_PORT");
  wishes.gid_index = number("GASPI_IB_GID_INDEX");
  wishes.pkey = number("GASPI_IB_PKEY");
  wishes.interfaces = InterfaceFilter(services.text_setting("GASPI_INTERFACE"));
  wishes.mtu = number("GASPI_IB_MTU").value_or(preferences.mtu);
  wishes.service_level = number("GASPI_IB_SERVICE_LEVEL").value();
  wishes.traffic_class = number("GASPI_IB_TRAFFIC_CLASS").value();
  wishes.patience = std::chrono::seconds(number("GASPI_FAILURE_TIMEOUT").value());
  wishes.require_active = preferences.require_active_port;
  return wishes;
}

}  // namespace gasket::rc
