// The plugin against its interface, on real providers over loopback.
#include <gmock/gmock.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>
#include <sstream>
#include <thread>

#include "runtime/base/deadline.h"
#include "transports/ofi/test_rank.h"

namespace gasket::ofi {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t kMiB = 1 << 20;

// Registered bytes, and a peer's view of them.
struct TestMemory {
  TestMemory(TestRank& owner, std::size_t size, std::uint8_t fill = 0) : bytes(size, fill) {
    local = owner.transport->register_memory({reinterpret_cast<std::byte*>(bytes.data()), size});
    remote = owner.transport->attach(owner.rank(), local->key, {});
  }

  std::vector<std::uint8_t> bytes;
  std::unique_ptr<LocalMemory> local;
  std::unique_ptr<RemoteMemory> remote;
};

Operation transfer(Opcode opcode, TestMemory& here, const TestMemory& there, std::size_t size,
                   std::size_t offset = 0) {
  Operation operation{};
  operation.opcode = opcode;
  operation.local = reinterpret_cast<std::byte*>(here.bytes.data()) + offset;
  operation.size = size;
  operation.local_memory = here.local.get();
  operation.remote_memory = there.remote.get();
  operation.remote_offset = offset;
  return operation;
}

Operation flush() {
  Operation operation{};
  operation.opcode = Opcode::flush;
  return operation;
}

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

class Ranks : public testing::TestWithParam<const char*> {
 protected:
  TestRank& add(TestRank::Options options = {}) {
    options.settings.emplace("GASPI_OFI_PROVIDER", GetParam());
    return *job_.emplace_back(std::make_unique<TestRank>(job_, std::move(options)));
  }

  TestMemory& memory(TestRank& owner, std::size_t size, std::uint8_t fill = 0) {
    return memories_.emplace_back(owner, size, fill);
  }

  // Deregistering needs the peers' help.
  void while_serving(const std::function<void()>& action) {
    std::atomic<bool> done = false;
    std::thread service([&] { serve_until([&] { return done.load(); }); });
    action();
    done = true;
    service.join();
  }
  void TearDown() override {
    idle_ = nullptr;
    while_serving([this] { memories_.clear(); });
  }

  // Serves all ranks but `idle_` until `holds`.
  bool serve_until(const std::function<bool()>& holds, std::chrono::milliseconds limit = 60s) {
    for (const Deadline deadline(limit); !holds();) {
      if (deadline.passed()) return false;
      bool worked = false;
      for (const auto& rank : job_) worked |= rank.get() != idle_ && rank->serve();
      if (!worked) std::this_thread::sleep_for(20us);
    }
    return true;
  }
  void serve_for(std::chrono::milliseconds time) {
    serve_until([] { return false; }, time);
  }

  // These return once the transport has accepted it, or has given up on the peer.
  void post(TestRank& from, const TestRank& to, const Operation& operation) {
    ASSERT_TRUE(serve_until([&] {
      return from.failures.contains(to.rank()) ||
             from.transport->post(0, to.rank(), {&operation, 1}, {}) == 1;
    }));
  }
  void send(TestRank& from, const TestRank& to, ByteView head = bytes_of(kMiB),
            ByteView tail = {}) {
    ASSERT_TRUE(serve_until([&] {
      return from.failures.contains(to.rank()) ||
             from.transport->post(0, to.rank(), {}, {head, tail}) == 1;
    }));
  }

  void exchange(TestRank& one, TestRank& other) {
    const std::size_t before = one.messages + other.messages;
    send(one, other);
    send(other, one);
    ASSERT_TRUE(serve_until([&] { return one.messages + other.messages == before + 2; }));
  }

  TestRank::Job job_;
  std::deque<TestMemory> memories_;
  const TestRank* idle_ = nullptr;
};

class AnyProvider : public Ranks {};
class TcpProvider : public Ranks {};
class CurrentTcpProvider : public Ranks {};

// This runs first, so it is what loads libfabric.
TEST(Loading, KeepsTheProgramsSignalHandlers) {
  ASSERT_EQ(::dlopen("libfabric.so.1", RTLD_NOW | RTLD_NOLOAD), nullptr);
  TestServices services;
  EXPECT_EQ(plugin().header.query(services).priority, 20);
  for (const int signal : {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    struct sigaction action {};
    ::sigaction(signal, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << signal;
  }
}

TEST(Loading, NamesTheChoicesForABadSetting) {
  const auto query_with = [](const char* name, const char* value) {
    TestServices services;
    services.settings[name] = value;
    plugin().header.query(services);
  };
  EXPECT_THAT([&] { query_with("GASPI_OFI_PROVIDER", "pigeon"); },
              testing::ThrowsMessage<Error>(AllOf(HasSubstr("=pigeon"), HasSubstr("sockets"))));
  EXPECT_THAT([&] { query_with("GASPI_INTERFACE", "pigeon0"); },
              testing::ThrowsMessage<Error>(AllOf(HasSubstr("=pigeon0"), HasSubstr("are lo"))));
}

TEST_P(AnyProvider, AMessageTrailsItsWriteAndAReadSeesIt) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 5 * kMiB), &copy = memory(origin, 5 * kMiB),
             &destination = memory(target, 5 * kMiB);
  target.on_message = [&](ByteView) { EXPECT_TRUE(destination.bytes == source.bytes); };
  std::size_t operations = 0;
  std::size_t messages = 0;
  for (const std::size_t size : {1UL, 129UL, 16385UL, 4 * kMiB + 3}) {
    std::iota(&source.bytes[7], &source.bytes[7 + size], std::uint8_t(size));
    post(origin, target, transfer(Opcode::write, source, destination, size, 7));
    if (!origin.transport->capabilities().ordered) {
      post(origin, target, flush());
      ++operations;
    }
    send(origin, target);
    post(origin, target, transfer(Opcode::read, copy, destination, size, 7));
    operations += 2;
    ++messages;
    ASSERT_TRUE(
        serve_until([&] { return origin.succeeded == operations && target.messages == messages; }));
    EXPECT_TRUE(copy.bytes == source.bytes) << size;
  }
}

TEST_P(AnyProvider, EachReadOfABatchLandsInItsOwnPlace) {
  TestRank &origin = add(), &target = add();
  TestMemory &here = memory(origin, 200), &there = memory(target, 200);
  std::iota(there.bytes.begin(), there.bytes.end(), 1);
  std::vector<std::uint8_t> expected(200);
  std::vector<Operation> reads;
  for (std::size_t size = 11; size > 0; --size) {
    reads.push_back(transfer(Opcode::read, here, there, size, 15 * size));
    std::copy_n(&there.bytes[15 * size], size, &expected[15 * size]);
  }
  std::span<const Operation> rest = reads;
  ASSERT_TRUE(serve_until([&] {
    rest = rest.subspan(origin.transport->post(0, target.rank(), rest, {}));
    return origin.succeeded == reads.size();
  }));
  EXPECT_EQ(here.bytes, expected);
}

TEST_P(AnyProvider, AFlushWaitsForTheTarget) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64, 1), &destination = memory(target, 64);
  exchange(origin, target);
  idle_ = &target;
  send(origin, target);
  post(origin, target, flush());
  serve_for(50ms);
  EXPECT_EQ(origin.succeeded, 0);
  idle_ = nullptr;
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  post(origin, target, flush());
  ASSERT_TRUE(serve_until([&] { return origin.succeeded == 3; }));
  EXPECT_EQ(target.messages, 2);
  EXPECT_EQ(destination.bytes, source.bytes);
}

TEST_P(AnyProvider, ASlowReceiverHoldsTheSenderBackAndLosesNothing) {
  TestRank &sender = add(), &receiver = add();
  exchange(sender, receiver);
  const Bytes filler(sender.transport->capabilities().max_message - 8, std::byte(7));
  const auto tail_of = [&](std::uint64_t number) {
    return ByteView(filler).first(number % 50 == 49 ? filler.size() : number % 300);
  };
  std::uint64_t expected = 0;
  receiver.on_message = [&](ByteView message) {
    ByteReader reader(message);
    EXPECT_EQ(reader.get<std::uint64_t>(), expected);
    EXPECT_TRUE(std::ranges::equal(reader.rest(), tail_of(expected++)));
  };

  idle_ = &receiver;
  std::uint64_t sent = 0;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    sent += sender.transport->post(0, receiver.rank(), {}, {bytes_of(sent), tail_of(sent)});
    sender.serve();
  }
  EXPECT_LE(sent, 128);
  idle_ = nullptr;
  for (; sent < 1000; ++sent) send(sender, receiver, bytes_of(sent), tail_of(sent));
  EXPECT_TRUE(serve_until([&] { return expected == sent; }));
}

TEST_P(AnyProvider, OnlyRanksThatTalkAreConnected) {
  TestRank &one = add(), &other = add(), &bystander = add();
  exchange(one, other);
  EXPECT_EQ(one.transport->counters().connections, 1);
  EXPECT_EQ(bystander.transport->counters().connections, 0);
}

TEST_P(TcpProvider, ASleepingTargetIsWokenOnlyByTraffic) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 8 * kMiB, 3), &destination = memory(target, 8 * kMiB);
  std::atomic<std::size_t> rounds = 0;
  std::atomic<bool> asleep = false;
  std::atomic<bool> done = false;
  idle_ = &target;
  std::thread service([&] {
    for (; !done; ++rounds) {
      if (target.serve() || !target.transport->arm()) continue;
      pollfd files[] = {{target.doorbell.get(), POLLIN, 0},
                        {target.transport->descriptor(), POLLIN, 0}};
      asleep = true;
      ::poll(files, 2, -1);
      asleep = false;
      eventfd_t rings = 0;
      ::eventfd_read(target.doorbell.get(), &rings);
    }
  });
  for (std::size_t turn = 1; turn <= 3; ++turn) {
    post(origin, target, transfer(Opcode::write, source, destination, 8 * kMiB));
    post(origin, target, flush());
    EXPECT_TRUE(serve_until([&] { return origin.succeeded == 2 * turn; }));
    EXPECT_TRUE(serve_until([&] {
      const std::size_t before = rounds;
      std::this_thread::sleep_for(50ms);
      return asleep && rounds == before;
    }));
  }
  EXPECT_TRUE(destination.bytes == source.bytes);
  done = true;
  target.wake();
  service.join();
}

TEST_P(TcpProvider, APeerThatVanishesGivesEverythingBackAndHarmsNoOther) {
  TestRank &origin = add(), &victim = add(), &survivor = add();
  TestMemory &here = memory(origin, 32 * kMiB), &there = memory(victim, 32 * kMiB);
  exchange(origin, victim);
  idle_ = &victim;
  for (const Opcode opcode : {Opcode::read, Opcode::write, Opcode::write}) {
    post(origin, victim, transfer(opcode, here, there, 32 * kMiB));
  }
  post(victim, origin, transfer(Opcode::write, there, here, 32 * kMiB));
  victim.serve();
  origin.serve();
  // Only the victim's own polling can answer this.
  const Operation unanswered = flush();
  ASSERT_TRUE(serve_until([&] {
    return origin.transport->post(1, victim.rank(), {&unanswered, 1}, {}) == 1;
  }));
  std::ignore = there.local.release();  // as in a process that dies
  victim.transport.reset();
  exchange(origin, survivor);
  origin.transport->reset(victim.rank());
  EXPECT_TRUE(serve_until([&] { return origin.succeeded + origin.failed == 4; }));
  // The threads of `sockets` may really have finished the transfers before the victim went.
  EXPECT_GE(origin.failed, std::string_view(GetParam()) == "sockets" ? 1 : 2);
  exchange(origin, survivor);
}

TEST_P(TcpProvider, AWriteWithAStaleKeyIsNoticedAndTheLinkRecovers) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64, 1), &deleted = memory(target, 64),
             &destination = memory(target, 64);
  exchange(origin, target);
  while_serving([&] { deleted.local.reset(); });
  post(origin, target, transfer(Opcode::write, source, deleted, 64));
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  post(origin, target, flush());
  ASSERT_TRUE(serve_until([&] {
    origin.transport->request_completion(0, target.rank());
    return origin.failures.contains(target.rank());
  }));
  EXPECT_THAT(origin.failures[target.rank()], HasSubstr("to rank 1 on host"));
  EXPECT_THAT(deleted.bytes, testing::Each(0));

  serve_for(100ms);
  for (TestRank* rank : {&origin, &target}) {
    rank->transport->reset(1 - rank->rank());
    rank->failures.clear();
  }
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  exchange(origin, target);
  EXPECT_EQ(destination.bytes, source.bytes);
}

TEST_P(TcpProvider, AResetOfOneSideLosesNothing) {
  TestRank &one = add(), &other = add();
  for (int turn = 0; turn < 4; ++turn) {
    exchange(one, other);
    send(other, one);
    one.transport->reset(other.rank());
    ASSERT_TRUE(serve_until([&] { return one.messages == 2U * turn + 2; }));
  }
  EXPECT_TRUE(one.failures.empty() && other.failures.empty());
}

TEST_P(TcpProvider, MemoryIsLeftAloneOnceDeregistered) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64 * kMiB, 1), &destination = memory(target, 64 * kMiB);
  post(origin, target, transfer(Opcode::write, source, destination, 64 * kMiB));
  const volatile std::uint8_t& first = destination.bytes.front();
  ASSERT_TRUE(serve_until([&] { return first == 1; }));
  while_serving([&] { destination.local.reset(); });
  std::memset(destination.bytes.data(), 0, destination.bytes.size());
  ASSERT_TRUE(serve_until([&] { return origin.succeeded + origin.failed == 1; }));
  serve_for(50ms);
  EXPECT_EQ(std::memchr(destination.bytes.data(), 1, destination.bytes.size()), nullptr);
}

TEST_P(TcpProvider, DeregisteringDoesNotWaitForAPeerThatWasGivenUp) {
  TestRank &survivor = add(), &silent = add();
  TestMemory& own = memory(survivor, 64);
  exchange(survivor, silent);
  survivor.transport->reset(silent.rank());
  const std::uint64_t posts = survivor.transport->counters().posts;
  own.local.reset();
  EXPECT_EQ(survivor.transport->counters().posts, posts);
}

TEST_P(TcpProvider, APeerThatCannotBeConnectedIsReported) {
  TestRank &origin = add({{{"GASPI_FAILURE_TIMEOUT", "1"}}}), &target = add();
  EXPECT_EQ(origin.transport->post(0, target.rank(), {}, {bytes_of(kMiB), {}}), 0);
  target.serve();  // gives its address
  target.transport.reset();
  send(origin, target);
  EXPECT_TRUE(serve_until([&] { return origin.failures.contains(target.rank()); }));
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

std::string provider_label(const testing::TestParamInfo<const char*>& info) {
  std::string label = info.param;
  std::ranges::replace(label, ';', '_');
  return label;
}

// RxD promises no order between transfers, as EFA does not.
INSTANTIATE_TEST_SUITE_P(, AnyProvider,
                         testing::Values("net", "tcp;ofi_rxm", "sockets", "udp;ofi_rxd"),
                         provider_label);
INSTANTIATE_TEST_SUITE_P(, TcpProvider, testing::Values("net", "tcp;ofi_rxm", "sockets"),
                         provider_label);
// The deprecated `sockets` takes whatever reaches its port for its own protocol.
INSTANTIATE_TEST_SUITE_P(, CurrentTcpProvider, testing::Values("net", "tcp;ofi_rxm"),
                         provider_label);

}  // namespace
}  // namespace gasket::ofi
