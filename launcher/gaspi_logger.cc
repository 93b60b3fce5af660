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

// Anybody can send a datagram, and must not get to steer the terminal.
void print_harmlessly(std::string message) {
  const auto steers = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 && letter != '\n' && letter != '\t';
  };
  std::ranges::replace_if(message, steers, '?');
  std::fwrite(message.data(), 1, message.size(), stdout);
  checked(std::fflush(stdout), "cannot write");
}

void serve_datagram(int socket) {
  std::array<char, 65536> buffer;
  sockaddr_storage sender{};
  auto* address = reinterpret_cast<sockaddr*>(&sender);
  socklen_t size = sizeof sender;
  const ssize_t count =
      ::recvfrom(socket, buffer.data(), buffer.size(), MSG_DONTWAIT, address, &size);
  if (count <= 0) return;
  const std::string_view datagram(buffer.data(), std::size_t(count));
  const std::string_view message = datagram.substr(0, datagram.find('\0'));
  const std::string_view trailer = datagram.substr(message.size());
  const bool from_gasket = trailer.size() > 1 && trailer[1] != '\0';
  const bool wanted = !from_gasket || trailer == print::user_trailer();
  if (wanted) print_harmlessly(std::string(message));
  if (!from_gasket) return;
  ::sendto(socket, wanted ? &print::kPrinted : &print::kNotPrinted, 1, MSG_DONTWAIT, address, size);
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
