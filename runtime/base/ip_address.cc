#include "runtime/base/ip_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/text.h"

namespace gasket {
namespace {

constexpr std::array<std::uint8_t, 12> kIpv4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

unsigned bits_of(const IpAddress& address) { return address.is_ipv4() ? 32 : 128; }

}  // namespace

IpAddress IpAddress::of(in_addr address) {
  IpAddress mapped;
  std::ranges::copy(kIpv4Prefix, mapped.bytes.begin());
  std::memcpy(&mapped.bytes[kIpv4Prefix.size()], &address, sizeof address);
  return mapped;
}

std::optional<IpAddress> IpAddress::of(const sockaddr* address) {
  const int family = address == nullptr ? AF_UNSPEC : address->sa_family;
  if (family == AF_INET) return of(reinterpret_cast<const sockaddr_in*>(address)->sin_addr);
  if (family != AF_INET6) return std::nullopt;
  return std::bit_cast<IpAddress>(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
}

std::optional<IpAddress> IpAddress::parse(const std::string& digits) {
  if (digits.contains('\0')) return std::nullopt;
  if (in_addr narrow; ::inet_pton(AF_INET, digits.c_str(), &narrow) == 1) return of(narrow);
  if (IpAddress wide; ::inet_pton(AF_INET6, digits.c_str(), wide.bytes.data()) == 1) return wide;
  return std::nullopt;
}

bool IpAddress::is_ipv4() const {
  return std::equal(kIpv4Prefix.begin(), kIpv4Prefix.end(), bytes.begin());
}

bool IpAddress::is_loopback() const {
  if (is_ipv4()) return bytes[kIpv4Prefix.size()] == IN_LOOPBACKNET;
  return *this == std::bit_cast<IpAddress>(in6addr_loopback);
}

std::string IpAddress::digits() const {
  char buffer[INET6_ADDRSTRLEN];
  return is_ipv4() ? ::inet_ntop(AF_INET, &bytes[kIpv4Prefix.size()], buffer, sizeof buffer)
                   : ::inet_ntop(AF_INET6, bytes.data(), buffer, sizeof buffer);
}

std::optional<Subnet> Subnet::parse(const std::string& notation) {
  const std::size_t slash = notation.find('/');
  const auto address = IpAddress::parse(notation.substr(0, slash));
  if (!address) return std::nullopt;
  if (slash == std::string::npos) return Subnet{*address};
  const auto prefix = whole_number(notation.substr(slash + 1));
  if (!prefix || *prefix > bits_of(*address)) return std::nullopt;
  return Subnet{*address, bits_of(*address) - *prefix};
}

bool Subnet::contains(const IpAddress& other) const {
  const auto [own, theirs] = std::ranges::mismatch(address.bytes, other.bytes);
  if (own == address.bytes.end()) return true;
  const auto later_bytes = unsigned(address.bytes.end() - own - 1);
  return address.is_ipv4() == other.is_ipv4() &&
         8 * later_bytes + std::bit_width(unsigned(*own ^ *theirs)) <= host_bits;
}

std::string Subnet::notation() const {
  return text("{}/{}", address.digits(), bits_of(address) - host_bits);
}

}  // namespace gasket
