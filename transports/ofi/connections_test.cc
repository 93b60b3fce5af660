// Who connects to whom, on which addresses, and what becomes of strangers.
#include <netdb.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "transports/ofi/test_job.h"

namespace gasket::ofi {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<sockaddr_storage> listeners() {
  std::vector<sockaddr_storage> addresses;
  for (int file = 0; file < 1024; ++file) {
    int listens = 0;
    socklen_t size = sizeof listens;
    if (::getsockopt(file, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) != 0 || !listens) continue;
    size = sizeof(sockaddr_storage);
    ::getsockname(file, reinterpret_cast<sockaddr*>(&addresses.emplace_back()), &size);
  }
  return addresses;
}

std::vector<int> connections() {
  std::vector<int> files;
  for (int file = 0; file < 1024; ++file) {
    sockaddr_storage peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(file, reinterpret_cast<sockaddr*>(&peer), &size) != 0) continue;
    if (peer.ss_family != AF_UNIX) files.push_back(file);
  }
  return files;
}

std::set<std::string> listening_addresses() {
  std::set<std::string> addresses;
  for (const sockaddr_storage& address : listeners()) {
    char digits[NI_MAXHOST] = "";
    ::getnameinfo(reinterpret_cast<const sockaddr*>(&address), sizeof address, digits,
                  sizeof digits, nullptr, 0, NI_NUMERICHOST);
    addresses.insert(digits);
  }
  return addresses;
}

std::ptrdiff_t open_files() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::istringstream(test::read_file("/proc/self/statm")) >> pages >> pages;
  return pages * ::getpagesize();
}

TEST_P(AnyProvider, OnlyRanksThatTalkAreConnected) {
  TestRank &one = add(), &other = add(), &bystander = add();
  exchange(one, other);
  EXPECT_EQ(one.transport->counters().connections, 1);
  EXPECT_EQ(bystander.transport->counters().connections, 0);
}

// Were both to connect at once, the provider could lose a message.
TEST_P(CurrentTcpProvider, TheHigherRankDoesNotConnect) {
  TestRank &lower = add(), &higher = add();
  const auto is_taken = [&] {
    return higher.transport->post(0, lower.rank(), {}, {bytes_of(kMiB), {}}) == 1;
  };
  EXPECT_FALSE(is_taken());
  lower.serve();  // gives its address
  idle_ = &lower;
  EXPECT_FALSE(serve_until(is_taken, 100ms));
  EXPECT_THAT(connections(), testing::IsEmpty());
  idle_ = nullptr;
  EXPECT_TRUE(serve_until(is_taken));
}

TEST_P(CurrentTcpProvider, TheLossOfALastMessageIsReported) {
  TestRank &origin = add(), &target = add();
  exchange(origin, target);
  ASSERT_EQ(origin.transport->post(0, target.rank(), {}, {bytes_of(kMiB), {}}), 1);
  idle_ = &target;
  ASSERT_TRUE(serve_until([] {
    char stolen[1024];
    return std::ranges::any_of(connections(), [&](int file) {
      return ::recv(file, stolen, sizeof stolen, MSG_DONTWAIT) > 0;
    });
  }));
  idle_ = nullptr;
  const auto is_reported = [&] {
    origin.transport->arm();
    return target.failures.contains(origin.rank());
  };
  EXPECT_TRUE(serve_until(is_reported, 20s));
}

TEST_P(TcpProvider, AMessageFromAnotherJobIsDropped) {
  TestRank &stranger = add({.settings = {}, .token = 1}), &member = add(), &colleague = add();
  send(stranger, member);
  serve_for(100ms);
  EXPECT_EQ(member.messages, 0);
  exchange(member, colleague);
}

TEST_P(CurrentTcpProvider, StrayClientsLeaveNothingBehindAndStopNobody) {
  TestRank &member = add(), &colleague = add();
  exchange(member, colleague);
  const std::vector<sockaddr_storage> ports = listeners();
  std::string chatter;
  while (chatter.size() < kMiB) chatter += "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";

  // One in three says nothing, one a little, and one as much as the socket takes.
  const auto visit = [&](int clients) {
    for (int client = 0; client < clients; ++client) {
      const sockaddr_storage& port = ports[client % ports.size()];
      FileDescriptor stray(::socket(port.ss_family, SOCK_STREAM, 0));
      ASSERT_EQ(::connect(stray.get(), reinterpret_cast<const sockaddr*>(&port), sizeof port), 0);
      const std::size_t size = std::array<std::size_t, 3>{0, 5, chatter.size()}[client % 3];
      ::send(stray.get(), chatter.data(), size, MSG_DONTWAIT | MSG_NOSIGNAL);
      exchange(member, colleague);
      stray = {};
      errno = EAGAIN;  // as after any read of a quiet socket
      serve_for(2ms);
    }
  };
  visit(30);
  const std::size_t bytes = resident_bytes();
  const auto files = open_files();
  visit(120);
  EXPECT_TRUE(serve_until([&] { return open_files() <= files; }, 10s)) << open_files() - files;
  EXPECT_LT(resident_bytes(), bytes + 16 * kMiB);
  EXPECT_TRUE(member.failures.empty() && colleague.failures.empty());
}

TEST_P(TcpProvider, OneHostListensOnLoopbackAlone) {
  exchange(add(), add());
  EXPECT_THAT(listening_addresses(), ElementsAre("127.0.0.1"));
}

TEST_P(TcpProvider, HostsUseTheAddressesOfTheControlChannel) {
  exchange(add({{}, "::ffff:127.0.0.2"}), add({{}, "::ffff:127.0.0.3"}));
  EXPECT_THAT(listening_addresses(), ElementsAre("127.0.0.2", "127.0.0.3"));
}

TEST_P(TcpProvider, HostsMayHaveOnlyIpv6) {
  exchange(add({{}, "::1"}), add({{}, "::1"}));
  EXPECT_THAT(listening_addresses(), ElementsAre("::1"));
}

TEST_P(TcpProvider, TheInterfaceSettingOverridesTheControlChannel) {
  const TestRank::Options options{{{"GASPI_INTERFACE", "lo"}}, "::ffff:127.0.0.2"};
  exchange(add(options), add(options));
  EXPECT_THAT(listening_addresses(), ElementsAre("127.0.0.1"));
}

TEST_P(TcpProvider, UnequalProvidersAreAnErrorOnBothSides) {
  const char* another = GetParam() == std::string_view("sockets") ? "net" : "sockets";
  TestRank &one = add(), &other = add({{{"GASPI_OFI_PROVIDER", another}}});
  send(one, other);
  ASSERT_TRUE(serve_until([&] { return other.failures.contains(one.rank()); }));
  EXPECT_THAT(one.failures[other.rank()], AllOf(HasSubstr("sockets"), HasSubstr("set GASPI_OFI")));
}

}  // namespace
}  // namespace gasket::ofi
