#include "runtime/control/socket.h"

#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <bit>

#include "runtime/base/ip_address.h"

namespace gasket {
namespace {

constexpr int kSocketType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

in6_addr mapped(in_addr address) { return std::bit_cast<in6_addr>(IpAddress::of(address)); }

void set_option(int socket, int level, int option, int value) {
  ::setsockopt(socket, level, option, &value, sizeof value);
}

sockaddr_storage address_by(int (*query)(int, sockaddr*, socklen_t*), int socket) {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;
  query(socket, reinterpret_cast<sockaddr*>(&storage), &length);
  const auto& wide = reinterpret_cast<const sockaddr_in6&>(storage);
  if (storage.ss_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&wide.sin6_addr)) return storage;
  return SocketAddress::tcp(wide.sin6_addr, ntohs(wide.sin6_port)).storage;
}

long transfer_result(ssize_t result) {
  if (result >= 0) return result;
  return errno == EAGAIN || errno == EINTR ? 0 : -errno;
}

std::chrono::seconds keepalive_pause(std::chrono::milliseconds limit) {
  using std::chrono::seconds;
  return std::clamp(std::chrono::floor<seconds>(limit / 10), seconds(1), seconds(32767));
}

}  // namespace

FileDescriptor listen_on(const SocketAddress& address) {
  constexpr const char* kAction = "cannot listen for the job's other ranks";
  FileDescriptor socket(checked(::socket(address.storage.ss_family, kSocketType, 0), kAction));
  if (address.storage.ss_family == AF_INET6) set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  checked(::bind(socket.get(), address.get(), address.length), kAction);
  checked(::listen(socket.get(), SOMAXCONN), kAction);
  return socket;
}

FileDescriptor listen_on_tcp(bool loopback_only) {
  if (loopback_only) return listen_on(SocketAddress::tcp(loopback_address(), 0));
  const bool has_ipv6 = bool(FileDescriptor(::socket(AF_INET6, kSocketType, 0)));
  return listen_on(SocketAddress::tcp(has_ipv6 ? in6addr_any : mapped({INADDR_ANY}), 0));
}

std::uint16_t port_of(int socket) {
  const sockaddr_storage address = local_address_of(socket);
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  return ntohs(reinterpret_cast<const sockaddr_in&>(address).sin_port);
}

int start_connecting(const SocketAddress& address, FileDescriptor& socket) {
  socket = FileDescriptor::adopt(::socket(address.storage.ss_family, kSocketType, 0));
  if (!socket) return errno;
  const bool started =
      ::connect(socket.get(), address.get(), address.length) == 0 || errno == EINPROGRESS;
  return started ? 0 : errno;
}

// The last packet may have come one keepalive pause before the outage.
std::chrono::milliseconds longest_silence(std::chrono::milliseconds limit) {
  return limit + keepalive_pause(limit);
}

void detect_silence(int socket, std::chrono::milliseconds limit) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, int(keepalive_pause(limit).count()));
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
  // It is checked at each probe, so a little less ends the connection at that very probe.
  const auto timeout = longest_silence(limit) - std::chrono::milliseconds(1100);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, int(timeout.count()));
}

std::optional<std::chrono::milliseconds> unacknowledged_silence(int socket) {
  int unacknowledged = 0;
  ::ioctl(socket, TIOCOUTQ, &unacknowledged);
  tcp_info info{};
  socklen_t size = sizeof info;
  if (unacknowledged == 0 || ::getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
    return std::nullopt;
  return std::chrono::milliseconds(info.tcpi_last_ack_recv);
}

long send_some(int socket, ByteView bytes, int file) {
  iovec part{const_cast<std::byte*>(bytes.data()), bytes.size()};
  alignas(cmsghdr) char rights[CMSG_SPACE(sizeof file)] = {};
  msghdr message{nullptr, 0, &part, 1, nullptr, 0, 0};
  if (file >= 0) {
    message.msg_control = rights;
    message.msg_controllen = sizeof rights;
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof file);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &file, sizeof file);
  }
  return transfer_result(::sendmsg(socket, &message, MSG_NOSIGNAL));
}

long receive_some(int socket, std::span<std::byte> space, std::deque<FileDescriptor>* files) {
  iovec part{space.data(), space.size()};
  alignas(cmsghdr) char rights[CMSG_SPACE(sizeof(int))];
  // Without room for them, the kernel closes the files that a stranger sends.
  msghdr message{nullptr, 0, &part, 1, rights, files != nullptr ? CMSG_LEN(sizeof(int)) : 0, 0};
  const ssize_t size = ::recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
  if (size == 0) return -EPIPE;
  if (size > 0 && files != nullptr) {
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    int file = -1;
    if (header != nullptr) std::memcpy(&file, CMSG_DATA(header), sizeof file);
    // A file for which this process had no descriptor left keeps its place in line.
    if (file >= 0 || (message.msg_flags & MSG_CTRUNC) != 0)
      files->push_back(FileDescriptor::adopt(file));
  }
  return transfer_result(size);
}

sockaddr_storage local_address_of(int socket) { return address_by(::getsockname, socket); }
sockaddr_storage peer_address_of(int socket) { return address_by(::getpeername, socket); }

in6_addr loopback_address() { return mapped({htonl(INADDR_LOOPBACK)}); }

}  // namespace gasket
