// GASPI programs between hosts: traffic, printing, lost hosts and strangers.
#include <arpa/inet.h>
#include <sched.h>

#include <future>

#include "runtime/bootstrap/stream.h"
#include "runtime/control/protocol.h"
#include "test/cluster/jobs.h"

namespace gasket::test {
namespace {

class BetweenHosts : public testing::Test {
 protected:
  void SetUp() override { GASKET_SKIP_FOR(Cluster::obstacle()); }

  void make_hosts(int hosts, Cluster::Wiring wiring = Cluster::Wiring::one_network) {
    cluster_.emplace(hosts, wiring);
    go_ = cluster_->folder().path() + "/go";
  }

  Command job(const std::string& machines, const Words& arguments, Environment environment = {}) {
    const std::string file = cluster_->folder().write(text("m{}", ++files_), machines);
    return mark_.put_on(
        cluster_->on(0, gaspi_run(Words{"-m", file, "--transport", "shm,ofi"} + arguments,
                                  std::move(environment))));
  }

  void go() const { cluster_->folder().write("go", ""); }

  Process& start_logger(int host, const Words& prefix = {}) {
    Process& logger =
        loggers_.emplace_back(cluster_->on(host, {prefix + Words{installed("bin/gaspi_logger")}}));
    EXPECT_TRUE(eventually([&] { return logger.err().contains("listening"); }));
    return logger;
  }

  // A TCP connection from node0 to node1.
  FileDescriptor connect_to(std::uint16_t port) const {
    const auto open_socket = [this] {
      const std::string path = cluster_->window_on(0) + "/ns/net";
      const FileDescriptor network(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
      checked(::setns(network.get(), CLONE_NEWNET), "cannot enter the host's network");
      return FileDescriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    };
    FileDescriptor socket = std::async(std::launch::async, open_socket).get();
    const sockaddr_in address{AF_INET, htons(port), {::inet_addr(Cluster::address(1).c_str())}, {}};
    checked(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "cannot connect");
    return socket;
  }

  std::vector<std::uint16_t> ports_on_node1() const {
    std::vector<std::uint16_t> ports;
    for (const std::string& line : split(cluster_->shell(1, "ss -Hltn 'sport != 22'"), '\n')) {
      const std::string address = split(line, ' ').at(3);
      ports.push_back(std::stoi(address.substr(address.rfind(':') + 1)));
    }
    return ports;
  }

  // The one that answers a hello to rank 2 with a challenge.
  std::uint16_t control_port_of_rank_2() const {
    std::vector<std::pair<std::uint16_t, FileDescriptor>> visits;
    for (const std::uint16_t port : ports_on_node1()) {
      launch::send_whole(visits.emplace_back(port, connect_to(port)).second.get(),
                         bytes_of(Hello{0, 2, {}}));
    }
    std::uint16_t found = 0;
    EXPECT_TRUE(eventually([&] {
      for (const auto& [port, socket] : visits) {
        Challenge answer;
        if (::recv(socket.get(), &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer)
          found = port;
      }
      return found != 0;
    }));
    return found;
  }

  // The probe's "outlive" scenario, with survivors on two hosts and its victim alone on node2.
  Outcome outlive(const std::function<void()>& strike) {
    make_hosts(3);
    Process launcher(job("node0:3\nnode1:2\nnode2", {probe(), "outlive", go_}, impatient_));
    EXPECT_TRUE(has_printed(launcher, "ready", 6));
    strike();
    EXPECT_TRUE(has_printed(launcher, "regrouped", 5));
    go();
    Outcome outcome = launcher.finish();
    for (const char* call : {"segment", "barrier", "wait", "atomic", "passive"}) {
      EXPECT_THAT(outcome.out, HasSubstr(text("{} gave -1, dead is 5", call))) << outcome.err;
    }
    EXPECT_THAT(mark_.leftovers(), IsEmpty());
    for (int host = 0; host < 3; ++host) {
      EXPECT_EQ(cluster_->shell(host, "ls -A /dev/shm; ss -Hlx"), "") << host;
    }
    return outcome;
  }

  const Environment impatient_ = {{"GASPI_FAILURE_TIMEOUT", "4"}};
  const Words ready_ = Words(4, "ready");
  std::optional<Cluster> cluster_;
  std::list<Process> loggers_;
  std::string go_;
  JobMark mark_;
  int files_ = 0;
};

TEST_F(BetweenHosts, ConformanceSuitePasses) {
  make_hosts(2);
  Command command =
      job("node[0-1]:2", {runfile("test/conformance/suite")}, {{"GASKET_TEST_SCALE", "0.2"}});
  command.limit = std::chrono::seconds(600);
  EXPECT_THAT(run(command), Exits(0));
}

TEST_F(BetweenHosts, HeatSolverMatchesItsSerialRun) {
  make_hosts(3);
  const Outcome outcome =
      run(job("node[1-2]\nnode[0-1]", {"--fan-out", "1", runfile("examples/heat"), "64", "20"}));
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_THAT(outcome.out, HasSubstr("matches the serial run"));
}

TEST_F(BetweenHosts, SharedMemoryAloneIsRefusedWithTheNetworksToAdd) {
  make_hosts(2);
  const std::string machines = cluster_->folder().write("machines", "node[0-1]");
  const Outcome outcome = run(mark_.put_on(cluster_->on(
      0, gaspi_run({"-m", machines, "--transport", "shm", runfile("examples/heat")}))));
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("add one of ofi(, roce|, verbs)*\n"));
}

TEST_F(BetweenHosts, RanksFindAnInterfaceThatReachesThePeer) {
  make_hosts(2, Cluster::Wiring::several_networks);
  EXPECT_THAT(run(job("node[0-1]:2", {probe(), "sum"})), Prints(sums(4)));

  Process launcher(job("node[0-1]:2", {probe(), "hold", go_}, {{"GASPI_INTERFACE", "eth1"}}));
  ASSERT_TRUE(has_printed(launcher, "ready", 4)) << launcher.err();
  EXPECT_THAT(cluster_->shell(1, "ss -Htn 'sport != 22'"),
              testing::AllOf(HasSubstr("10.78.0.1"), Not(HasSubstr("10.77.0."))));
  go();
  EXPECT_THAT(launcher.finish(), Prints(ready_ + sums(4)));

  EXPECT_THAT(run(job("node[0-1]", {probe(), "sum"}, {{"GASPI_INTERFACE", "eth7"}})),
              Fails(3, "eth7"));
}

TEST_F(BetweenHosts, TheInterfaceSettingTakesListsAndSubnets) {
  make_hosts(2, Cluster::Wiring::several_networks);
  for (const char* setting : {"ib0,dead0,eth1", "10.78.0.0/16"}) {
    Process launcher(job("node[0-1]", {probe(), "hold", go_}, {{"GASPI_INTERFACE", setting}}));
    ASSERT_TRUE(eventually(
        [&] { return split(launcher.out(), '\n').size() == 2 || !launcher.err().empty(); }));
    EXPECT_THAT(cluster_->shell(1, "ss -Htn state established 'sport != 22'"),
                testing::AllOf(HasSubstr("10.78.0.1"), Not(HasSubstr("10.77.0."))));
    go();
    EXPECT_THAT(launcher.finish(), Prints(Words(2, "ready") + sums(2)));
    ::unlink(go_.c_str());
  }
  EXPECT_THAT(run(job("node[0-1]", {probe(), "sum"}, {{"GASPI_INTERFACE", "10.79.0.0/16"}})),
              Fails(3, "eth1 (10.78.0."));
}

// An attempt on a bridge goes unanswered for longer than the test lasts, so none may be waited for.
TEST_F(BetweenHosts, AHostIsReachedBehindManyContainerBridges) {
  make_hosts(2, Cluster::Wiring::many_bridges);
  for (int host = 0; host < 2; ++host) {
    cluster_->shell(host, "for n in $(seq 40); do echo link set br$n arp off; done | ip -batch -");
  }
  EXPECT_THAT(run(job("node[0-1]:2", {"--timeout", "60", probe(), "sum"},
                      {{"GASPI_FAILURE_TIMEOUT", "1000"}})),
              Prints(sums(4)));
  const Process& logger = start_logger(0);
  EXPECT_THAT(run(job("node[0-1]", {probe(), "print"})), Exits(0));
  EXPECT_THAT(logger.out(), HasSubstr("[node1:   1:0] 100% to the first"));
}

TEST_F(BetweenHosts, SurvivorsOutliveAKilledRank) {
  EXPECT_THAT(outlive([&] { ::kill(mark_.rank(5), SIGKILL); }),
              Fails(137, "rank 5 on node2 was killed by signal 9"));
}

TEST_F(BetweenHosts, SurvivorsOutliveAHostThatIsCutOff) {
  EXPECT_THAT(outlive([&] {
                cluster_->cut_off(2);
                EXPECT_TRUE(eventually([&] { return mark_.processes("GASPI_RANK=5").empty(); }));
              }),
              Fails(1, "lost host node2 with rank 5"));
}

// ssh still works, so the launcher has nothing to tell.
TEST_F(BetweenHosts, RanksNoticeASilentHostByThemselves) {
  outlive([&] {
    cluster_->shell(2,
                    "nft 'table inet cut { chain in { type filter hook input priority 0; "
                    "iif != lo tcp dport != 22 drop; }; chain out { type filter hook output "
                    "priority 0; oif != lo tcp sport != 22 drop; }; }'");
  });
}

TEST_F(BetweenHosts, InitFailsWhenAHostIsCutOff) {
  make_hosts(2);
  Process launcher(
      job("node[0-1]:2",
          {"sh", "-c", "echo ready; test $GASPI_RANK = 3 && sleep 1000; exec $0 sum", probe()},
          impatient_));
  ASSERT_TRUE(has_printed(launcher, "ready", 4));
  cluster_->cut_off(1);
  const Outcome outcome = launcher.finish();
  EXPECT_THAT(outcome, Fails(1, "rank 0 on node0 exited with status 3"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("rank [23] on node1 .* gaspi_proc_init"));
  EXPECT_THAT(mark_.leftovers(), IsEmpty());
}

// On every port that the ranks have, libfabric's included.
TEST_F(BetweenHosts, StrangersDisturbNoJob) {
  make_hosts(2);
  Process launcher(job("node[0-1]:2", {probe(), "hold", go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 4)) << launcher.err();
  const auto ports = ports_on_node1();
  ASSERT_GE(ports.size(), 2U);
  std::list<FileDescriptor> visits;
  for (const std::uint16_t port : ports) {
    const std::string request = "GET / HTTP/1.0\r\n\r\n";
    for (const Bytes& bytes : {Bytes(), Bytes(1), Bytes(65536), Bytes(65536, std::byte{0xff}),
                               ByteWriter().put_text(request).take()}) {
      launch::send_whole(visits.emplace_back(connect_to(port)).get(), bytes);
    }
    for (int silent = 0; silent < 300; ++silent) visits.push_back(connect_to(port));
  }
  go();
  EXPECT_THAT(launcher.finish(), Prints(ready_ + sums(4)));
}

// Rank 2 is the first on node1. A rank of another job gets as far as this test does, for it has
// another secret.
TEST_F(BetweenHosts, AWrongSecretIsDropped) {
  make_hosts(2);
  Process launcher(job("node[0-1]:2", {probe(), "hold", go_}, impatient_));
  ASSERT_TRUE(has_printed(launcher, "ready", 4)) << launcher.err();
  const std::uint16_t port = control_port_of_rank_2();
  const FileDescriptor silent = connect_to(port);
  for (const std::uint32_t size : {std::uint32_t(sizeof(Rank)), UINT32_MAX}) {
    const FileDescriptor impostor = connect_to(port);
    const Hello hello{0, 2, {}};
    const Proof proof{};
    const FrameHeader false_news{1000, size, Topic::death, 0, 0};
    launch::send_whole(impostor.get(),
                       ByteWriter().put(hello).put(proof).put(false_news).put(Rank(1)).view());
    EXPECT_TRUE(is_closed_by_peer(impostor));
  }
  EXPECT_TRUE(is_closed_by_peer(silent));
  go();
  EXPECT_THAT(launcher.finish(), Prints(ready_ + sums(4)));
}

TEST_F(BetweenHosts, ABrokenControlConnectionIsNoDeath) {
  make_hosts(2);
  Process launcher(job("node[0-1]:2", {probe(), "hold", go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 4)) << launcher.err();
  const std::string filter = text("state established 'sport = {}'", control_port_of_rank_2());
  const std::string before = cluster_->shell(1, "ss -Htn " + filter);
  ASSERT_NE(before, "");
  // The next packet of each of these connections, a keepalive at the latest, is answered by a
  // reset.
  Words peers;
  for (const std::string& line : split(before, '\n'))
    peers.push_back(line.substr(line.rfind(':') + 1));
  cluster_->shell(1, text("nft 'table inet t {{ chain in {{ type filter hook input priority 0; "
                          "tcp sport {{ {} }} reject with tcp reset; }}; }}'",
                          join(peers, ",")));
  ASSERT_TRUE(eventually([&] {
    const std::string now = cluster_->shell(0, "ss -Htn state established");
    return std::ranges::none_of(peers, [&](const auto& port) { return now.contains(':' + port); });
  }));
  go();
  EXPECT_THAT(launcher.finish(), Prints(ready_ + sums(4)));
}

TEST_F(BetweenHosts, PrintedTextReachesTheLoggersOrElseTheLauncher) {
  make_hosts(2);
  const Words early(2, "before init");
  const Words first = {"[node0:   0:0] 100% to the first", "[node1:   1:0] 100% to the first"};
  const Words last = {"[node0:   0:0] to the last", "[node1:   1:0] to the last"};
  EXPECT_THAT(run(job("node[0-1]", {probe(), "print"})), Prints(early + first + last));
  EXPECT_THAT(run(job("node[0-1]", {probe(), "print", "muted"})), Prints(early));

  const Process& logger = start_logger(0);
  EXPECT_THAT(run(job("node[0-1]", {probe(), "print", "long"})), Prints(early + last));
  EXPECT_EQ(logger.out().size(), (first[0] + first[1] + "[node0:   0:0] ").size() + 100003);
  EXPECT_THAT(logger.out(),
              testing::AllOf(HasSubstr(first[0]), HasSubstr(first[1]), HasSubstr(" end\n")));
  EXPECT_THAT(run(cluster_->on(0, {{installed("bin/gaspi_logger")}})), Fails(1, "port 17825"));

  const Process& somebody_elses = start_logger(1, {"setpriv", "--ruid=65534"});
  EXPECT_THAT(run(job("node[0-1]", {"taskset", "-c", "0", probe(), "print", "mask"})),
              Prints(early + last));
  EXPECT_EQ(somebody_elses.out(), "");
  EXPECT_THAT(logger.out(), HasSubstr("[node1:   1:0] runs on CPUs 0\n"));
}

TEST_F(BetweenHosts, ALoggerWithSeveralAddressesPrintsEachTextOnce) {
  make_hosts(2, Cluster::Wiring::several_networks);
  const Process& logger = start_logger(0);
  EXPECT_THAT(run(job("node[0-1]", {probe(), "print"})), Exits(0));
  EXPECT_THAT(split(logger.out(), '\n'),
              testing::UnorderedElementsAre("[node0:   0:0] 100% to the first",
                                            "[node1:   1:0] 100% to the first"));
}

TEST_F(BetweenHosts, LoggerPrintsBareDatagramsButNoControlCharacters) {
  make_hosts(1);
  const Process& logger = start_logger(0);
  cluster_->shell(0, R"(bash -c 'printf "a\033[2Jb\n" >/dev/udp/127.0.0.1/17825')");
  EXPECT_TRUE(has_printed(logger, "a?[2Jb\n"));
}

}  // namespace
}  // namespace gasket::test
