#include <gmock/gmock.h>

#include <numeric>

#include "runtime/base/text.h"
#include "test/cluster/cluster.h"
#include "test/support/files.h"
#include "test/support/process.h"
#include "tools/bench/results.h"

namespace gasket::bench {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

test::Outcome bench(const std::string& options,
                    const std::map<std::string, std::string>& environment = {}) {
  std::vector<std::string> command = split(options, ' ');
  command.insert(command.begin(), test::installed("bin/gaspi_bench"));
  return test::run({command, environment});
}

std::string query(const std::string& filter, const std::string& path) {
  return std::string(trim(test::run({{"jq", "-c", filter, path}}).out));
}

TEST(Bench, MeasuresEveryPatternOnEveryUsableTransport) {
  const test::ScratchFolder folder;
  const test::Outcome outcome =
      bench(text("-n 3 -s 8,4099,65K --turns 1 --time 1 --csv {0}/c --json {0}/j --html {0}/h",
                 folder.path()));
  ASSERT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_THAT(outcome.out, HasSubstr("3 ranks on 1 host, 1 turn"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("failed")));

  const std::string csv = test::read_file(folder.path() + "/c");
  const auto usable = test::run({{test::installed("bin/gaspi_info"), "--transports"}});
  ASSERT_THAT(usable.out, HasSubstr("shm"));
  for (const std::string& transport : split(usable.out, '\n')) {
    EXPECT_THAT(outcome.out, HasSubstr("- " + transport + " -"));
    for (const Pattern& pattern : all_patterns()) {
      EXPECT_THAT(csv, ContainsRegex(text("\n{},[0-9]+,[a-z]*,{},", pattern.name, transport)));
    }
  }
  const std::string json = folder.path() + "/j";
  EXPECT_EQ(query(".results | length", json), std::to_string(split(csv, '\n').size() - 1));
  EXPECT_EQ(query("[.results[] | .median > 0 and .p99 >= .median] | unique", json), "[true]");
  EXPECT_EQ(query("[.results[] | select(.pattern == \"allreduce_long\").parameter] | unique", json),
            "[8,4096,66560]");

  const std::string page = test::read_file(folder.path() + "/h");
  EXPECT_THAT(page, HasSubstr("Bandwidth of write_notify against size"));
  EXPECT_THAT(page, Not(ContainsRegex("src=|https?:|[\",]-?(nan|inf)")));
}

TEST(Bench, InterleavesTurnsOnAMachineFile) {
  const test::ScratchFolder folder;
  const std::string hosts = folder.write("hosts", "localhost\nlocalhost\nlocalhost\nlocalhost\n");
  const test::Outcome outcome = bench("-t shm,SHM -p barrier --turns 2 --time 1 -m " + hosts);
  ASSERT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.err,
            "turn 1 of 2: shm\nturn 1 of 2: SHM\nturn 2 of 2: shm\nturn 2 of 2: SHM\n");
  EXPECT_THAT(outcome.out, HasSubstr("4 ranks on 1 host, 2 turns"));
}

TEST(Bench, LeavesOutShmBetweenHosts) {
  if (const std::string why = test::Cluster::obstacle(); !why.empty()) GTEST_SKIP() << why;
  const test::Cluster cluster(2);
  const test::Outcome outcome =
      test::run(cluster.on(0, {{test::installed("bin/gaspi_bench"), "-m", cluster.machine_file(1),
                                "-p", "read", "-s", "101", "--turns", "1"}}));
  ASSERT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_THAT(outcome.out, HasSubstr("2 ranks on 2 hosts"));
  EXPECT_THAT(outcome.out, HasSubstr("- ofi -"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("- shm -")));
}

TEST(Bench, NoticesWrongData) {
  for (const std::string pattern : {"write", "write_stream", "read", "bound_read", "alltoall"}) {
    const test::Outcome outcome =
        bench("-t shm -s 4099 --turns 1 --time 1 -p " + pattern,
              {{"LD_PRELOAD", test::runfile("tools/bench/short_transfers.so")}});
    EXPECT_EQ(outcome.status, 1) << outcome.describe();
    EXPECT_THAT(outcome.err, HasSubstr(pattern + ":4099: wrong data"));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Bench, KeepsTheOtherColumnsWhenATransportFails) {
  const test::Outcome outcome = bench("-t pigeon,shm -p notify --turns 2 --time 1 -q");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the job on pigeon has failed"));
  EXPECT_THAT(outcome.out, ContainsRegex("notify +failed +[0-9.]+ [num]s"));
}

TEST(Bench, NamesWhatIsWrongWithItsOptions) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"-p wirte", "no pattern 'wirte'"},
      {"-p passive -s 1M", "passive takes sizes from 1 to 65535"},
      {"-s 0", "--sizes"},
      {"-s 2G", "--sizes"},
      {"-s many", "--sizes"},
      {"-n 1", "--ranks"},
      {"--threads 9", "--threads"},
      {"--threads 010", "10 not in range"},
      {"-p passive -s 064K", "passive takes sizes from 1 to 65535"},
      {"-t =1+1", "not a transport's name"},
      {"-m /nowhere", "/nowhere"}};
  for (const auto& [options, message] : mistakes) {
    const test::Outcome outcome = bench(options);
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Bench, RefusesAnOutputBeforeItRunsAndSparesEarlierResults) {
  const test::ScratchFolder folder;
  const std::string earlier = folder.write("earlier.csv", "figures");
  const test::Outcome outcome = bench("--html /nowhere/page.html --csv " + earlier);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write /nowhere/page.html"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("turn")));
  EXPECT_EQ(test::read_file(earlier), "figures");
}

TEST(Figures, AreTheMedianAndTheNearestRank) {
  std::vector<double> samples(200);
  std::iota(samples.rbegin(), samples.rend(), 1);
  EXPECT_EQ(Figure::of(samples)->median, 100.5);
  EXPECT_EQ(Figure::of(samples)->p99, 198);
  EXPECT_EQ(Figure::of({3, 9, 1})->p99, 9);
  EXPECT_FALSE(Figure::of({}));
}

TEST(Figures, AppearInEachFormat) {
  Results results;
  results.command = "gaspi_bench -m <b>&\xff";
  results.transports = {"shm"};
  results.rows = {{{&pattern_named("read"), 4096}, {Figure{0.5, 999.7, 7}}}};
  EXPECT_THAT(as_table(results), ContainsRegex("read +4 KiB +500 ns +1.00 ms +8.19 GB/s\n"));
  EXPECT_THAT(as_csv(results), HasSubstr("\nread,4096,bytes,shm,0.5,999.7,us,7,8192000000\n"));
  EXPECT_THAT(as_json(results), HasSubstr("\"bytes_per_second\": 8192000000"));
  EXPECT_THAT(as_page(results), HasSubstr("-m &lt;b&gt;&amp;"));
}

}  // namespace
}  // namespace gasket::bench
