#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <vector>

namespace gasket::ofi {

inline constexpr const char* kLoopback = "127.0.0.1";

// In digits, with a mapped IPv4 address as plain IPv4. Nothing if `address` is not an IP address.
std::optional<std::string> ip_address(const sockaddr* address);

// IPv4 first, and no link-local ones. Throws Error, with the choices, if there are none.
std::vector<std::string> interface_addresses(const std::string& interface);

}  // namespace gasket::ofi
