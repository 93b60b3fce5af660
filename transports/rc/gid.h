// A port's global address: an IP address on Ethernet, a subnet and a GUID on InfiniBand.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gasket::rc {

using Gid = std::array<std::uint8_t, 16>;

std::string gid_text(const Gid& gid);

// On Ethernet.
bool is_ipv4(const Gid& gid);
bool is_link_local(const Gid& gid);

// On InfiniBand. Subnets that routers join may give their ports a GID fec0:0:LID:SUBNET::, where
// LID is a floating one, which leads there from the other subnets. 0 for any other GID.
std::uint16_t floating_lid(const Gid& gid);
bool same_subnet(const Gid& one, const Gid& other);

}  // namespace gasket::rc
