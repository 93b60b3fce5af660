#include "runtime/print/printer.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

#include "runtime/base/deadline.h"
#include "runtime/base/file_descriptor.h"
#include "runtime/base/text.h"
#include "runtime/print/datagram.h"

namespace gasket::print {
namespace {

constexpr std::chrono::milliseconds kAnswerPatience(1000);
constexpr std::chrono::seconds kPauseAfterRefusal(2);

using Addresses = std::vector<in6_addr>;

enum class Delivery { printed, refused, unanswered };

FileDescriptor connect_to_logger(const in6_addr& address, std::uint16_t port) {
  const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&address);
  FileDescriptor socket =
      FileDescriptor::adopt(::socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_in ipv4{AF_INET, htons(port), {address.s6_addr32[3]}, {}};
  const sockaddr_in6 ipv6{AF_INET6, htons(port), 0, address, 0};
  const int result =
      is_ipv4 ? ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&ipv4), sizeof ipv4)
              : ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&ipv6), sizeof ipv6);
  return result == 0 ? std::move(socket) : FileDescriptor();
}

// Sends to all the addresses at once, and waits until one has printed or all have refused.
std::vector<Delivery> deliver(const Addresses& addresses, std::uint16_t port,
                              std::string_view piece) {
  const std::string datagram = std::string(piece) + user_trailer();
  std::vector<FileDescriptor> sockets;
  std::vector<pollfd> awaited;
  std::vector<Delivery> deliveries;
  for (const in6_addr& address : addresses) {
    const int socket = sockets.emplace_back(connect_to_logger(address, port)).get();
    const bool sent = ::send(socket, datagram.data(), datagram.size(), 0) >= 0;
    awaited.push_back({sent ? socket : -1, POLLIN, 0});
    deliveries.push_back(sent ? Delivery::unanswered : Delivery::refused);
  }
  const Deadline deadline(kAnswerPatience);
  while (std::ranges::contains(deliveries, Delivery::unanswered) && !deadline.passed()) {
    if (::poll(awaited.data(), awaited.size(), deadline.poll_timeout()) <= 0) continue;
    for (std::size_t index = 0; index < awaited.size(); ++index) {
      if (awaited[index].revents == 0) continue;
      char answer = kNotPrinted;
      ::recv(std::exchange(awaited[index].fd, -1), &answer, 1, MSG_DONTWAIT);
      deliveries[index] = answer == kPrinted ? Delivery::printed : Delivery::refused;
      if (answer == kPrinted) return deliveries;
    }
  }
  return deliveries;
}

// Remembers where nobody listens, so that a program without a logger prints at full speed.
class LoggerClient {
 public:
  bool send(Addresses addresses, std::uint16_t port, std::string_view piece) {
    const std::scoped_lock lock(mutex_);
    const auto drop_failed = [&] {
      std::erase_if(addresses, [&](const in6_addr& each) { return Clock::now() < next_try(each); });
    };
    drop_failed();
    // Several addresses may lead to the logger, so an empty text finds one.
    if (addresses.size() > 1) {
      if (!attempt(addresses, port, "")) return false;
      drop_failed();
    }
    return !addresses.empty() && attempt({addresses.front()}, port, piece);
  }

 private:
  Clock::time_point& next_try(const in6_addr& address) {
    return next_try_[std::to_array(address.s6_addr)];
  }

  bool attempt(const Addresses& addresses, std::uint16_t port, std::string_view piece) {
    const std::vector<Delivery> deliveries = deliver(addresses, port, piece);
    const bool printed = std::ranges::contains(deliveries, Delivery::printed);
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      if (deliveries[index] == Delivery::printed) continue;
      const bool give_up = printed || deliveries[index] == Delivery::unanswered;
      next_try(addresses[index]) =
          give_up ? Clock::time_point::max() : Clock::now() + kPauseAfterRefusal;
    }
    return printed;
  }

  std::mutex mutex_;
  std::map<std::array<std::uint8_t, sizeof(in6_addr)>, Clock::time_point> next_try_;
};

}  // namespace

void to_logger(const Job& job, Rank target, std::uint16_t port, std::string_view message) {
  // Never destroyed: programs print from their static destructors.
  static LoggerClient& client = *new LoggerClient;
  constexpr in6_addr kLoopback = {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1}}};
  const auto addresses =
      job.is_local(target) ? std::vector{kLoopback} : job.host_of(target).addresses;
  const std::string line =
      text("[{}:{:4}:{}] {}", job.host_of(job.rank).name, job.rank, job.local_rank, message);
  std::string_view rest = line;
  while (!rest.empty() && client.send(addresses, port, rest.substr(0, kMaxDatagramText))) {
    rest.remove_prefix(std::min(rest.size(), kMaxDatagramText));
  }
  if (!rest.empty()) to_stdout(rest);
}

void to_stdout(std::string_view message) {
  std::fwrite(message.data(), 1, message.size(), stdout);
  std::fflush(stdout);
}

std::string cpu_list(const cpu_set_t& cpus) {
  std::vector<std::string> ranges;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &cpus)) continue;
    const std::size_t first = cpu;
    while (CPU_ISSET(cpu + 1, &cpus)) ++cpu;
    ranges.push_back(cpu == first ? text("{}", cpu) : text("{}-{}", first, cpu));
  }
  return join(ranges, ",");
}

}  // namespace gasket::print
