#include "runtime/print/printer.h"

#include <poll.h>
#include <sys/socket.h>

#include <cstdio>
#include <map>
#include <mutex>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/print/datagram.h"

namespace gasket::print {
namespace {

constexpr std::chrono::milliseconds kAnswerPatience(1000);
constexpr std::chrono::seconds kPauseAfterRefusal(2);

enum class Delivery { printed, refused, unanswered };

FileDescriptor connect_to_logger(const in6_addr& address, std::uint16_t port) {
  const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&address);
  FileDescriptor socket(::socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_in ipv4{AF_INET, htons(port), {address.s6_addr32[3]}, {}};
  const sockaddr_in6 ipv6{AF_INET6, htons(port), 0, address, 0};
  const int result =
      is_ipv4 ? ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&ipv4), sizeof ipv4)
              : ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&ipv6), sizeof ipv6);
  return result == 0 ? std::move(socket) : FileDescriptor();
}

Delivery deliver(const in6_addr& address, std::uint16_t port, std::string_view piece) {
  const FileDescriptor socket = connect_to_logger(address, port);
  const std::string datagram = std::string(piece) + user_trailer();
  if (::send(socket.get(), datagram.data(), datagram.size(), 0) < 0) return Delivery::refused;
  if (!await_descriptor(socket.get(), POLLIN, Deadline(kAnswerPatience))) {
    return Delivery::unanswered;
  }
  char answer = kNotPrinted;
  ::recv(socket.get(), &answer, 1, MSG_DONTWAIT);
  return answer == kPrinted ? Delivery::printed : Delivery::refused;
}

// Remembers where nobody listens, so that a program without a logger prints at full speed.
class LoggerClient {
 public:
  bool send(const std::vector<in6_addr>& addresses, std::uint16_t port, std::string_view piece) {
    const std::scoped_lock lock(mutex_);
    for (const in6_addr& address : addresses) {
      Clock::time_point& next_try = next_try_[std::to_array(address.s6_addr)];
      if (Clock::now() < next_try) continue;
      const Delivery delivery = deliver(address, port, piece);
      if (delivery == Delivery::printed) return true;
      next_try = delivery == Delivery::refused ? Clock::now() + kPauseAfterRefusal
                                               : Clock::time_point::max();
    }
    return false;
  }

 private:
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
