#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gasket {

struct SocketAddress {
  // In the abstract namespace, so that no file is ever left behind.
  static SocketAddress local(std::string_view name) {
    sockaddr_un address{AF_UNIX, {}};
    const std::size_t size = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    return wrap(address, offsetof(sockaddr_un, sun_path) + 1 + size);
  }

  static SocketAddress tcp(const in6_addr& address, std::uint16_t port) {
    if (IN6_IS_ADDR_V4MAPPED(&address)) {
      return wrap(sockaddr_in{AF_INET, htons(port), {address.s6_addr32[3]}, {}});
    }
    return wrap(sockaddr_in6{AF_INET6, htons(port), 0, address, 0});
  }

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t length = 0;

 private:
  template <typename Address>
  static SocketAddress wrap(const Address& address, std::size_t size = sizeof(Address)) {
    SocketAddress wrapped;
    std::memcpy(&wrapped.storage, &address, sizeof address);
    wrapped.length = socklen_t(size);
    return wrapped;
  }
};

}  // namespace gasket
