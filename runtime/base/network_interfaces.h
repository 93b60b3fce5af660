// This host's IP addresses, and the user's choice among them.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/ip_address.h"

namespace gasket {

struct InterfaceAddress {
  std::string interface;
  bool on_loopback = false;
  Subnet subnet;  // with the interface's own address
};

// Those of the interfaces that are up, without IPv6's link-local ones. Throws Error.
std::vector<InterfaceAddress> interface_addresses();

// The value of GASPI_INTERFACE: names of interfaces and subnets, separated by commas.
class InterfaceFilter {
 public:
  InterfaceFilter() = default;
  // Throws Error.
  explicit InterfaceFilter(std::string setting);

  const std::string& setting() const { return setting_; }
  bool empty() const { return names_.empty() && subnets_.empty(); }
  bool matches(const std::string& interface, const IpAddress& address) const;

  // This host's addresses that match, IPv4 first; with an empty filter, all but loopback's. Throws
  // Error, with the choices, if the filter matches none.
  std::vector<IpAddress> addresses() const;

 private:
  std::string setting_;
  std::vector<std::string> names_;
  std::vector<Subnet> subnets_;
};

}  // namespace gasket
