// Non-blocking stream sockets: abstract Unix ones inside a host, TCP between hosts.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/file_descriptor.h"
#include "runtime/base/socket_address.h"

namespace gasket {

FileDescriptor listen_on(const SocketAddress& address);

// On an ephemeral port, for IPv4 and, where the host has it, IPv6.
FileDescriptor listen_on_tcp(bool loopback_only);
std::uint16_t port_of(int socket);

// Returns an errno value, or 0 if `socket` is connected or connecting.
int start_connecting(const SocketAddress& address, FileDescriptor& socket);

// Has a TCP connection fail with an error once its peer's kernel has been silent for this long,
// or for at most a second less.
void detect_silence(int socket, std::chrono::milliseconds limit);

// How long such a connection has been silent, at most, after an outage of `limit`.
std::chrono::milliseconds longest_silence(std::chrono::milliseconds limit);

// For a TCP connection whose peer has yet to acknowledge something: how long it has been silent.
std::optional<std::chrono::milliseconds> unacknowledged_silence(int socket);

// These return the bytes moved, 0 if the socket is not ready, or minus an errno value.
// The end of the stream reads as -EPIPE.
long send_some(int socket, ByteView bytes, int file = -1);
long receive_some(int socket, std::span<std::byte> space, std::deque<FileDescriptor>* files = {});

// With IPv4 addresses as AF_INET, also on an IPv6 socket.
sockaddr_storage local_address_of(int socket);
sockaddr_storage peer_address_of(int socket);

in6_addr loopback_address();

}  // namespace gasket
