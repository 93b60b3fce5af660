#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <string_view>

namespace gasket::launch {

// In the abstract namespace, so that no file is ever left behind.
class AgentAddress {
 public:
  explicit AgentAddress(std::string_view name)
      : length_(name.copy(&address_.sun_path[1], sizeof address_.sun_path - 1)) {}

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t size() const { return socklen_t(offsetof(sockaddr_un, sun_path) + 1 + length_); }

 private:
  sockaddr_un address_{AF_UNIX, {}};
  std::size_t length_;
};

}  // namespace gasket::launch
