#include <gmock/gmock.h>

#include "launcher/hosts.h"
#include "launcher/machine_file.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::launch {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// The host of each rank, or the error.
std::string hosts_or_error(const std::function<Placement()>& place) {
  try {
    const Placement placement = place();
    std::vector<std::string> hosts(placement.size());
    for (Rank rank = 0; rank < placement.size(); ++rank) hosts[rank] = placement.host_name_of(rank);
    return join(hosts, " ");
  } catch (const Error& error) {
    return error.what();
  }
}

std::string placed_by(const std::string& content, std::optional<Rank> ranks = std::nullopt) {
  const test::ScratchFolder folder;
  return hosts_or_error([&] { return read_machine_file(folder.write("hosts", content), ranks); });
}

TEST(MachineFile, ReadsEverySpellingAlike) {
  for (const std::string& content :
       {"a\na\nb\n"s, "a\r\na\r\nb\r\n"s, "a\ra\rb"s, "\ufeffa\na\nb"s, "\n\n a \n\ta\t\n\nb \n\n"s,
        "# hosts\na # one\na#two\nb\n#"s, "A\na\nB\n"s, "a:2\nb:1\n"s, "a : 2\nb\n"s,
        "a slots=2\nb\tSLOTS = 1\n"s, "a,a,b\n"s, "a\u00a0\na\n\ufeffb\n"s,
        "\xff\xfe"
        "a\0:\0"
        "2\0\r\0\n\0b\0"s,
        "\xfe\xff\0a\0:\0"
        "2\0\n\0b"s}) {
    EXPECT_EQ(placed_by(content), "a a b") << content;
  }
}

TEST(MachineFile, KeepsTheOrderOfRepeatsAndTheFirstSpelling) {
  const test::ScratchFolder folder;
  const Placement placement = read_machine_file(folder.write("hosts", "Big\nsmall\nBIG\n"));
  EXPECT_THAT(placement.hosts(), testing::ElementsAre("Big", "small"));
  EXPECT_THAT(placement.ranks_on(0), testing::ElementsAre(0, 2));
}

TEST(MachineFile, TakesAddresses) {
  EXPECT_EQ(placed_by("10.0.0.1:2\nfd00::2\n[fd00::3]:2\nfd00::4 slots=1\n10.0.0.[8-9]"),
            "10.0.0.1 10.0.0.1 fd00::2 fd00::3 fd00::3 fd00::4 10.0.0.8 10.0.0.9");
}

TEST(MachineFile, ExpandsRanges) {
  EXPECT_EQ(placed_by("node[08-10]"), "node08 node09 node10");
  EXPECT_EQ(placed_by("n[9-10,3].ib:2"), "n9.ib n9.ib n10.ib n10.ib n3.ib n3.ib");
  EXPECT_EQ(placed_by("a[1][2-3][4]b[5]"), "a124b5 a134b5");
  EXPECT_EQ(placed_by("r[1-2]n[1-2], x slots=1"), "r1n1 r1n2 r2n1 r2n2 x");
}

TEST(MachineFile, GivesTheFirstRanksOnly) {
  EXPECT_EQ(placed_by("a:2\nb:100000\nc\n", 3), "a a b");
  EXPECT_THAT(placed_by("a:2\n", 3), HasSubstr("has places for 2 ranks, not 3"));
  EXPECT_THAT(placed_by("a:2\nb;c\n", 1), HasSubstr("hosts:2: "));
}

TEST(MachineFile, GoesBeyondTheSlotsUpToMaxSlots) {
  const std::string file = "a slots=1 max_slots=20\nb MAX-SLOTS = 2\nc max_slots=2 slots=1\nd\n";
  EXPECT_EQ(placed_by(file), "a b b c d");
  EXPECT_EQ(placed_by(file, 2), "a b");
  EXPECT_EQ(placed_by(file, 7), "a a b b c c d");
  EXPECT_EQ(placed_by(file, 9), "a a a a b b c c d");
  EXPECT_THAT(placed_by(file, 26), HasSubstr("has places for 25 ranks, not 26"));
}

TEST(MachineFile, TakesUsers) {
  const test::ScratchFolder folder;
  const Placement placement = read_machine_file(
      folder.write("hosts", "Worker@n[1-2],b:2\nme@ad.example@[fd00::3]:2\nme@fd00::4 slots=1"));
  std::vector<std::string> destinations(placement.hosts().size());
  for (std::size_t host = 0; host < destinations.size(); ++host) {
    destinations[host] = placement.ssh_destination(host);
  }
  EXPECT_EQ(join(destinations, " "), "Worker@n1 Worker@n2 b me@ad.example@fd00::3 me@fd00::4");
  EXPECT_EQ(placed_by("worker@a:2"), "a a");
}

TEST(MachineFile, RefusesWithLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"-oProxyCommand", "starts with -"},
      {"a;b", "not a host name"},
      {"$(a)", "not a host name"},
      {"a\0b"s, "not a host name"},
      {"user@", "neither a host name"},
      {"@a", "not a user name"},
      {"-oProxyCommand@a", "not a user name"},
      {"a;b@c", "not a user name"},
      {"worker@OK", "worker@OK was ok before"},
      {"a slots=3 max_slots=2", "3 slots are more than max_slots=2"},
      {"a:2 slots=2", "the same count twice"},
      {"a max_slots=many", "not a number of ranks"},
      {"a..b", "not a host name"},
      {"a 4", "not HOST, HOST:COUNT or HOST slots=COUNT"},
      {"a cpu=4", "not HOST, HOST:COUNT or HOST slots=COUNT"},
      {":4", "not HOST, HOST:COUNT or HOST slots=COUNT"},
      {"a:0", "not a number of ranks"},
      {"a:", "not a number of ranks"},
      {"a:-1", "not a number of ranks"},
      {"a slots=99999999999", "not a number of ranks"},
      {"a:65535", "at most 65535 ranks"},
      {"10.0.0.256", "neither a host name nor an IP address"},
      {"4", "neither a host name nor an IP address"},
      {"n[4-1]", "has a range that is not like"},
      {"n[a-c]", "has a range that is not like"},
      {"n[]", "empty brackets"},
      {"n[1-2", "without its partner"},
      {"n1]", "without its partner"},
      {"n[0-4294967295]", "too many hosts: a list has at most 1048576"},
      {"n[1-9999]m[1-9999]", "too many hosts"},
      {std::string(100000, 'a'), "too long: a name has at most 253"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string message = placed_by("ok\r\n\r\n" + line + "\r\n");
    EXPECT_THAT(message, testing::AllOf(HasSubstr("hosts:3: "), HasSubstr(cause)));
    EXPECT_LT(message.size(), 400U);
  }
}

TEST(MachineFile, RefusesWhatIsNoMachineFile) {
  EXPECT_THAT(placed_by("# nothing\n"), HasSubstr("names no host"));
  const auto from = [](const char* path) {
    return hosts_or_error([&] { return read_machine_file(path); });
  };
  EXPECT_THAT(from("/dev/zero"), HasSubstr("larger than 16 MiB"));
  EXPECT_THAT(from("/"), HasSubstr("Is a directory"));
  EXPECT_THAT(from("/no/such/file"), HasSubstr("cannot read /no/such/file"));
}

std::string placed_under(const std::map<std::string, std::string>& variables,
                         std::optional<Rank> ranks = {}) {
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
  std::string hosts = hosts_or_error([&] { return place_ranks("", ranks); });
  for (const auto& [name, value] : variables) ::unsetenv(name.c_str());
  return hosts;
}

std::string allocated(const char* nodes, const char* tasks, std::optional<Rank> ranks = {}) {
  return placed_under(
      {{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_NODELIST", nodes}, {"SLURM_TASKS_PER_NODE", tasks}},
      ranks);
}

TEST(SlurmAllocation, GivesARankForEachTask) {
  EXPECT_EQ(allocated("n[1-2],gpu7", "2(x2),1"), "n1 n1 n2 n2 gpu7");
  EXPECT_EQ(allocated("n[1-2],gpu7", "2(x2),1", 3), "n1 n1 n2");
  EXPECT_EQ(allocated("n[1-2]", "1(x2)", 5), "n1 n1 n1 n2 n2");
  EXPECT_THAT(allocated("n1", "0", 3), HasSubstr("does not describe"));
  EXPECT_THAT(allocated("n[1-2]", "2"), HasSubstr("does not describe"));
  EXPECT_THAT(allocated("n[1-2]", "2(x4000000000)"), HasSubstr("does not describe"));
  EXPECT_THAT(allocated("-n", "2"), HasSubstr("SLURM_JOB_NODELIST: "));
}

TEST(OtherAllocations, GiveARankForEachSlot) {
  const test::ScratchFolder folder;
  const std::string nodes = folder.write("nodes", "a\na\nb.site\n");
  const std::string queues = folder.write(
      "pe", "a 1 all.q@a UNDEFINED\na 1 long.q@a <NULL>\nb.site 1 all.q@b.site 0,0:0,1\n");
  const std::map<std::string, std::string> sources = {{"PBS_NODEFILE", nodes},
                                                      {"LSB_MCPU_HOSTS", "a 2 b.site 1 "},
                                                      {"LSB_DJOB_HOSTFILE", nodes},
                                                      {"PE_HOSTFILE", queues}};
  for (const auto& source : sources) {
    EXPECT_EQ(placed_under({source}), "a a b.site") << source.first;
    EXPECT_EQ(placed_under({source}, 2), "a a") << source.first;
    EXPECT_EQ(placed_under({source}, 6), "a a a a b.site b.site") << source.first;
  }
  EXPECT_EQ(placed_under({{"PBS_NODEFILE", folder.write("cyclic", "a\nb\na\nb\n")}}), "a b a b");
  EXPECT_EQ(placed_under({{"PBS_NODEFILE", nodes},
                          {"SLURM_JOB_ID", "7"},
                          {"SLURM_JOB_NODELIST", "n"},
                          {"SLURM_TASKS_PER_NODE", "1"}}),
            "n");
}

TEST(OtherAllocations, AreRefusedWithVariableAndCause) {
  const test::ScratchFolder folder;
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"PBS_NODEFILE", "/no/such/file", "cannot read /no/such/file"},
      {"PBS_NODEFILE", folder.write("empty", "\n"), "names no host"},
      {"PBS_NODEFILE", folder.write("nodes", "a\n-b\n"), "nodes:2: \"-b\" is not a host name"},
      {"LSB_MCPU_HOSTS", "a 2 b", "\"\" after b is not a number of slots"},
      {"LSB_MCPU_HOSTS", "a b", "\"b\" after a is not a number of slots"},
      {"PE_HOSTFILE", folder.write("pe", "a all.q"), "pe:1: \"all.q\" after a is not a number"},
  };
  for (const auto& [name, value, cause] : cases) {
    EXPECT_THAT(placed_under({{name, value}}, 1),
                testing::AllOf(testing::StartsWith(name), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace gasket::launch
