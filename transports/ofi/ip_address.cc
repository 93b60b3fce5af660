#include "transports/ofi/ip_address.h"

#include <netdb.h>

#include <algorithm>
#include <memory>

#include "runtime/base/error.h"
#include "runtime/base/network_interfaces.h"
#include "runtime/base/text.h"

namespace gasket::ofi {

std::optional<std::string> ip_address(const sockaddr* address) {
  if (address == nullptr || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) {
    return std::nullopt;
  }
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  char buffer[NI_MAXHOST];
  if (::getnameinfo(address, size, buffer, sizeof buffer, nullptr, 0, NI_NUMERICHOST) != 0) {
    return std::nullopt;
  }
  const std::string digits = buffer;
  return digits.starts_with("::ffff:") ? digits.substr(digits.rfind(':') + 1) : digits;
}

std::vector<std::string> interface_addresses(const std::string& interface) {
  const auto interfaces = network_interfaces();

  std::vector<std::string> addresses;
  std::vector<std::string> choices;
  for (const ifaddrs* entry = interfaces.get(); entry != nullptr; entry = entry->ifa_next) {
    const std::optional<std::string> address = ip_address(entry->ifa_addr);
    if (!address || address->starts_with("fe80:")) continue;
    if (entry->ifa_name == interface) {
      const bool is_ipv4 = entry->ifa_addr->sa_family == AF_INET;
      addresses.insert(is_ipv4 ? addresses.begin() : addresses.end(), *address);
    }
    if (std::ranges::count(choices, entry->ifa_name) == 0) choices.emplace_back(entry->ifa_name);
  }
  if (addresses.empty()) {
    throw Error(Status::bad_environment,
                text("GASPI_INTERFACE={} names no interface with an address; the choices are {}",
                     interface, join(choices, ", ")));
  }
  return addresses;
}

}  // namespace gasket::ofi
