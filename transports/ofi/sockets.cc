#include "transports/ofi/sockets.h"

#include <sys/socket.h>

#include <algorithm>
#include <tuple>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/system.h"

namespace gasket::ofi {
namespace {

Bytes address_by(int (*query)(int, sockaddr*, socklen_t*), int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (query(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0) return {};
  const ByteView bytes = bytes_of(address).first(size);
  return {bytes.begin(), bytes.end()};
}

bool connects(int socket, ByteView local, ByteView remote) {
  return !remote.empty() && std::ranges::equal(address_by(::getpeername, socket), remote) &&
         (local.empty() || std::ranges::equal(address_by(::getsockname, socket), local));
}

// No open descriptor is as high as this.
int descriptor_table_size() {
  constexpr std::string_view kField = "\nFDSize:";
  const std::string status = read_kernel_file("/proc/self/status");
  const std::size_t at = status.find(kField);
  return at == std::string::npos ? ::getdtablesize() : std::stoi(status.substr(at + kField.size()));
}

}  // namespace

Bytes local_address_towards(ByteView remote) {
  // From the top, where the newest are.
  for (int socket = descriptor_table_size() - 1; socket >= 0; --socket) {
    if (connects(socket, {}, remote)) return address_by(::getsockname, socket);
  }
  return {};
}

void abort_connections(ByteView local, ByteView remote) {
  const sockaddr nowhere{AF_UNSPEC, {}};
  for (int socket = descriptor_table_size() - 1; socket >= 0; --socket) {
    if (!connects(socket, local, remote)) continue;
    // A provider's thread may close it meanwhile, and another socket take its number.
    const FileDescriptor held = FileDescriptor::try_duplicate(socket);
    const int target = held ? held.get() : socket;
    if (connects(target, local, remote)) std::ignore = ::connect(target, &nowhere, sizeof nowhere);
  }
}

}  // namespace gasket::ofi
