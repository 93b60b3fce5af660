#include <gmock/gmock.h>

#include "launcher/machine_file.h"
#include "launcher/slurm.h"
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

TEST(MachineFile, RefusesWithLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"-oProxyCommand", "starts with -"},
      {"a;b", "not a host name"},
      {"$(a)", "not a host name"},
      {"a\0b"s, "not a host name"},
      {"user@a", "not a host name"},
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

std::string allocated(const char* nodes, const char* tasks, std::optional<Rank> ranks = {}) {
  ::setenv("SLURM_JOB_ID", "7", 1);
  ::setenv("SLURM_JOB_NODELIST", nodes, 1);
  ::setenv("SLURM_TASKS_PER_NODE", tasks, 1);
  return hosts_or_error([&] { return slurm_placement(ranks); });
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

}  // namespace
}  // namespace gasket::launch
