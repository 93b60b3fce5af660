#pragma once

#include <ifaddrs.h>

#include <memory>

#include "runtime/base/error.h"

namespace gasket {

// The first entry of this host's list. Throws Error.
inline std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> network_interfaces() {
  ifaddrs* first = nullptr;
  checked(::getifaddrs(&first), "cannot list the network interfaces");
  return {first, ::freeifaddrs};
}

}  // namespace gasket
