#include "runtime/base/network_interfaces.h"

#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <memory>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket {
namespace {

unsigned host_bits_of(const IpAddress& mask) {
  unsigned bits = 0;
  for (auto byte = mask.bytes.rbegin(); byte != mask.bytes.rend() && *byte != UINT8_MAX; ++byte) {
    bits += std::countr_zero(*byte);
  }
  return bits;
}

}  // namespace

std::vector<InterfaceAddress> interface_addresses() {
  ifaddrs* first = nullptr;
  checked(::getifaddrs(&first), "cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, ::freeifaddrs);
  const Subnet link_local = Subnet::parse("fe80::/10").value();
  std::vector<InterfaceAddress> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const auto address = IpAddress::of(entry->ifa_addr);
    if (!address || (entry->ifa_flags & IFF_UP) == 0 || link_local.contains(*address)) continue;
    const auto mask = IpAddress::of(entry->ifa_netmask);
    addresses.push_back({entry->ifa_name,
                         (entry->ifa_flags & IFF_LOOPBACK) != 0,
                         {*address, mask ? host_bits_of(*mask) : 0}});
  }
  return addresses;
}

InterfaceFilter::InterfaceFilter(std::string setting) : setting_(std::move(setting)) {
  for (const std::string& entry : split(setting_, ',')) {
    if (const auto subnet = Subnet::parse(entry)) {
      subnets_.push_back(*subnet);
    } else if (entry.find_first_of("/ ") == std::string::npos) {
      names_.push_back(entry);
    } else {
      throw Error(Status::bad_environment,
                  text("GASPI_INTERFACE has {:?}, which is neither an interface nor a subnet; "
                       "write a list such as eth0,10.1.0.0/16,fd00::/64",
                       entry));
    }
  }
}

bool InterfaceFilter::matches(const std::string& interface, const IpAddress& address) const {
  return std::ranges::contains(names_, interface) ||
         std::ranges::any_of(subnets_, [&](const Subnet& each) { return each.contains(address); });
}

std::vector<IpAddress> InterfaceFilter::addresses() const {
  std::vector<IpAddress> chosen;
  std::vector<std::string> choices;
  for (const auto& [interface, on_loopback, subnet] : interface_addresses()) {
    if (empty() ? !on_loopback : matches(interface, subnet.address))
      chosen.push_back(subnet.address);
    choices.push_back(text("{} ({})", interface, subnet.notation()));
  }
  if (chosen.empty() && !empty()) {
    throw Error(Status::bad_environment,
                text("GASPI_INTERFACE={} names no interface with an address; the choices are {}",
                     setting_, join(choices, ", ")));
  }
  std::stable_partition(chosen.begin(), chosen.end(), std::mem_fn(&IpAddress::is_ipv4));
  return chosen;
}

}  // namespace gasket
