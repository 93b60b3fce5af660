#include "transports/rc/gid.h"

#include <arpa/inet.h>

#include <algorithm>

namespace gasket::rc {
namespace {

template <std::size_t Size>
bool starts_with(const Gid& gid, const std::array<std::uint8_t, Size>& prefix) {
  return std::equal(prefix.begin(), prefix.end(), gid.begin());
}

std::array<std::uint8_t, 8> subnet_of(const Gid& gid) {
  std::array<std::uint8_t, 8> subnet{};
  std::copy_n(gid.begin(), subnet.size(), subnet.begin());
  if (floating_lid(gid) != 0) subnet[4] = subnet[5] = 0;
  return subnet;
}

}  // namespace

std::string gid_text(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> written{};
  return is_ipv4(gid) ? ::inet_ntop(AF_INET, &gid[12], written.data(), written.size())
                      : ::inet_ntop(AF_INET6, gid.data(), written.data(), written.size());
}

bool is_ipv4(const Gid& gid) {
  return starts_with<12>(gid, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff});
}

bool is_link_local(const Gid& gid) {
  return is_ipv4(gid) ? gid[12] == 169 && gid[13] == 254
                      : gid[0] == 0xfe && (gid[1] & 0xc0) == 0x80;
}

std::uint16_t floating_lid(const Gid& gid) {
  return starts_with<4>(gid, {0xfe, 0xc0, 0, 0}) ? gid[4] << 8 | gid[5] : 0;
}

bool same_subnet(const Gid& one, const Gid& other) { return subnet_of(one) == subnet_of(other); }

}  // namespace gasket::rc
