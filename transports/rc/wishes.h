#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/network_interfaces.h"
#include "runtime/plugin/component.h"

namespace gasket::rc {

// The settings and gaspi_config_t's device fields.
struct Wishes {
  std::vector<std::string> devices;
  int device_index = -1;
  std::optional<unsigned> port;
  std::optional<unsigned> gid_index;
  std::optional<unsigned> pkey;
  InterfaceFilter interfaces;
  unsigned mtu = 0;  // in bytes; 0: the port's
  std::uint8_t service_level = 0;
  std::uint8_t traffic_class = 0;
  std::chrono::seconds patience{10};  // with a silent peer
  bool require_active = true;
  bool require_ethernet = false;
};

Wishes read_wishes(const Services& services);

}  // namespace gasket::rc
