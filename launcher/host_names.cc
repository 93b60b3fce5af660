#include "launcher/host_names.h"

#include <netdb.h>

#include <algorithm>
#include <future>
#include <map>
#include <memory>
#include <set>

#include "runtime/base/network_interfaces.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

// They run at once, so that a silent name server costs one timeout. Any other name of this host
// still works, through ssh.
constexpr std::size_t kMaxLookups = 32;

using Addresses = std::set<IpAddress>;

Addresses resolve(const std::string& name) {
  addrinfo* first = nullptr;
  if (::getaddrinfo(name.c_str(), nullptr, nullptr, &first) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, ::freeaddrinfo);
  Addresses addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (const auto address = IpAddress::of(entry->ai_addr)) addresses.insert(*address);
  }
  return addresses;
}

// As `n1.cluster` and `n1-ib` do for `n1`, but not `n10`.
bool extends(const std::string& name, const std::string& stem) {
  return name.starts_with(stem) && name.find_first_of("0123456789", stem.size()) != stem.size();
}

}  // namespace

std::vector<bool> are_this_host(const std::vector<std::string>& names) {
  Addresses own;
  for (const InterfaceAddress& entry : interface_addresses()) own.insert(entry.subnet.address);
  const std::string full_name = lower_case(host_name());
  const std::string short_name = full_name.substr(0, full_name.find('.'));

  std::vector<bool> verdicts(names.size());
  std::vector<std::size_t> undecided;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string name = lower_case(names[index]);
    if (const auto address = IpAddress::parse(name)) {
      verdicts[index] = own.contains(*address);
    } else if (name == "localhost" || name == full_name || name == short_name) {
      verdicts[index] = true;
    } else {
      undecided.push_back(index);
    }
  }

  std::stable_partition(undecided.begin(), undecided.end(), [&](std::size_t index) {
    return extends(lower_case(names[index]), short_name);
  });
  undecided.resize(std::min(undecided.size(), kMaxLookups));
  std::map<std::size_t, std::future<Addresses>> lookups;
  for (const std::size_t index : undecided) lookups[index] = std::async(resolve, names[index]);
  // Debian gives a host's full name the address 127.0.1.1, which no interface has.
  const auto is_own = [&](const IpAddress& address) {
    return address.is_loopback() || own.contains(address);
  };
  for (auto& [index, lookup] : lookups) {
    const Addresses addresses = lookup.get();
    verdicts[index] = !addresses.empty() && std::ranges::all_of(addresses, is_own);
  }
  return verdicts;
}

bool resolve_alike(const std::string& one, const std::string& other) {
  const Addresses addresses = resolve(one);
  return !addresses.empty() && addresses == resolve(other);
}

}  // namespace gasket::launch
