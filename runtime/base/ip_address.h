#pragma once

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace gasket {

// An IPv6 address, or an IPv4 one mapped into that space.
struct IpAddress {
  static IpAddress of(in_addr address);
  // Nothing for a null pointer, or for another family of addresses.
  static std::optional<IpAddress> of(const sockaddr* address);
  static std::optional<IpAddress> parse(const std::string& digits);

  bool is_ipv4() const;
  bool is_loopback() const;
  std::string digits() const;

  bool operator==(const IpAddress&) const = default;
  bool operator<(const IpAddress& other) const { return bytes < other.bytes; }

  std::array<std::uint8_t, sizeof(in6_addr)> bytes{};
};

struct Subnet {
  // As in 10.1.0.0/16 or fd00::/64. An address alone stands for itself.
  static std::optional<Subnet> parse(const std::string& notation);

  bool contains(const IpAddress& other) const;
  std::string notation() const;

  IpAddress address;
  unsigned host_bits = 0;
};

}  // namespace gasket
