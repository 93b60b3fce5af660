#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <CLI/CLI.hpp>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/text.h"
#include "runtime/config/settings.h"
#include "runtime/print/datagram.h"
#include "tools/command/command.h"

namespace gasket::launch {
namespace {

// One for each family, since either may be switched off.
FileDescriptor open_logger_socket(int family, std::uint16_t port) {
  FileDescriptor socket(::socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket && errno == EAFNOSUPPORT) return socket;
  const int yes = 1;
  ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &yes, sizeof yes);
  // The families agree on where the port is, and that an address of zeros means any.
  const sockaddr_in6 any{sa_family_t(family), htons(port), 0, {}, 0};
  const std::string action = text("cannot listen on UDP port {}", port);
  checked(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&any), sizeof any), action);
  return socket;
}

void serve_datagram(int socket) {
  std::array<char, 65536> buffer;
  sockaddr_storage sender{};
  auto* address = reinterpret_cast<sockaddr*>(&sender);
  socklen_t size = sizeof sender;
  const ssize_t count =
      ::recvfrom(socket, buffer.data(), buffer.size(), MSG_DONTWAIT, address, &size);
  if (count <= 0) return;
  const auto [message, answer] = print::read_datagram({buffer.data(), std::size_t(count)});
  std::fwrite(message.data(), 1, message.size(), stdout);
  checked(std::fflush(stdout), "cannot write");
  if (answer) ::sendto(socket, &*answer, 1, MSG_DONTWAIT, address, size);
}

int run_logger(int count, char** words) {
  auto port = unsigned(Settings(environ).number("GASPI_LOGGER_PORT").value_or(0));
  CLI::App app("Prints what this user's GASPI programs write with gaspi_printf.", "gaspi_logger");
  app.add_option("-p,--port", port, "The UDP port; programs take it from GASPI_LOGGER_PORT")
      ->check(CLI::Range(1, 65535))
      ->capture_default_str();
  if (const auto status = parse_options(app, count, words)) return *status;
  const FileDescriptor ipv4 = open_logger_socket(AF_INET, std::uint16_t(port));
  const FileDescriptor ipv6 = open_logger_socket(AF_INET6, std::uint16_t(port));
  std::fprintf(stderr, "gaspi_logger: listening on UDP port %u\n", port);
  while (true) {
    pollfd sockets[] = {{ipv4.get(), POLLIN, 0}, {ipv6.get(), POLLIN, 0}};
    ::poll(sockets, std::size(sockets), -1);
    for (const pollfd& socket : sockets) {
      if (socket.revents != 0) serve_datagram(socket.fd);
    }
  }
}

}  // namespace
}  // namespace gasket::launch

int main(int count, char** words) {
  return gasket::run_command("gaspi_logger", gasket::launch::run_logger, count, words);
}
