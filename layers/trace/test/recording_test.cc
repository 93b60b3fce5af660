// Traces real jobs, and reads the files back.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"
#include "tools/trace/summary.h"

namespace gasket::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;
using CallsAndBytes = std::pair<std::uint64_t, std::uint64_t>;
using Counts = std::map<std::string, CallsAndBytes>;

std::string program(const std::string& name) { return test::runfile("layers/trace/test/" + name); }
std::string library(const std::string& name) { return test::installed("lib64/" + name); }

class Recording : public testing::Test {
 protected:
  test::Outcome run(const Words& arguments, Environment environment = {}) {
    environment.emplace("GASPI_TRACE_DIR", "trace");
    return test::run({arguments, environment, "", scratch.path()});
  }

  test::Outcome run_preloaded(const Words& arguments, Environment environment = {}) {
    environment.emplace("LD_PRELOAD", library("libgaspi_trace.so"));
    return run(arguments, environment);
  }

  test::Outcome run_pair(Words arguments, const Environment& environment = {}) {
    arguments.insert(arguments.begin(), {test::installed("bin/gaspi_run"), "-n", "2"});
    return run(arguments, environment);
  }

  void load(const test::Outcome& outcome, int status = 0) {
    ASSERT_EQ(outcome.status, status) << outcome.describe();
    trace.emplace(load_trace({folder}));
    ASSERT_FALSE(trace->processes.empty()) << join(trace->problems, "\n");
    arrows.clear();
    summary = summarise(*trace, [this](Moment from, Moment to) { arrows.emplace_back(from, to); });
    counts.clear();
    for (const auto& [kind, tally] : summary.calls) {
      counts[trace->catalogue.kinds()[kind].name] = {tally.calls, tally.bytes};
    }
  }

  std::vector<Event> events_of(std::string_view call) {
    std::vector<Event> events;
    Merge merge(*trace, trace->threads);
    while (const Event* event = merge.next()) {
      if (event->kind->name == call) events.push_back(*event);
    }
    return events;
  }

  std::map<std::string, std::uint64_t> region_visits() const {
    std::map<std::string, std::uint64_t> visits;
    for (const auto& [name, tally] : summary.regions) {
      visits[trace->catalogue.names()[name]] = tally.calls;
    }
    return visits;
  }

  std::uintmax_t file_size() const { return std::filesystem::file_size(trace->processes[0].path); }

  void expect_every_call();
  void expect_known_io(const test::Outcome& outcome);

  test::ScratchFolder scratch;
  const std::string folder = scratch.path() + "/trace";
  const std::string workload = program("workload");
  std::optional<Trace> trace;
  Summary summary;
  Counts counts;
  std::vector<std::pair<Moment, Moment>> arrows;
};

void Recording::expect_every_call() {
  const Counts expected = {
      {"gaspi_allreduce", {2, 24}},
      {"gaspi_allreduce_user", {2, 64}},
      {"gaspi_atomic_compare_swap", {2, 16}},
      {"gaspi_atomic_fetch_add", {2, 16}},
      {"gaspi_barrier", {6, 0}},
      {"gaspi_connect", {2, 0}},
      {"gaspi_disconnect", {2, 0}},
      {"gaspi_group_commit", {2, 0}},
      {"gaspi_group_delete", {2, 0}},
      {"gaspi_notify", {2, 0}},
      {"gaspi_notify_reset", {10, 0}},
      {"gaspi_notify_waitsome", {10, 0}},
      {"gaspi_operation_list_submit:read", {2, 600}},
      {"gaspi_operation_list_submit:write", {2, 600}},
      {"gaspi_operation_submit:read", {2, 100}},
      {"gaspi_operation_submit:write", {2, 80}},
      {"gaspi_passive_queue_purge", {2, 0}},
      {"gaspi_passive_receive", {2, 0}},
      {"gaspi_passive_send", {2, 48}},
      {"gaspi_proc_init", {2, 0}},
      {"gaspi_proc_kill", {2, 0}},
      {"gaspi_proc_ping", {2, 0}},
      {"gaspi_proc_term", {2, 0}},
      {"gaspi_queue_create", {2, 0}},
      {"gaspi_queue_delete", {2, 0}},
      {"gaspi_queue_purge", {2, 0}},
      {"gaspi_read", {2, 1000}},
      {"gaspi_read_list", {2, 600}},
      {"gaspi_read_list_notify", {2, 600}},
      {"gaspi_read_notify", {2, 64}},
      {"gaspi_request_wait", {8, 0}},
      {"gaspi_segment_create", {2, 0}},
      {"gaspi_segment_delete", {2, 0}},
      {"gaspi_segment_register", {2, 0}},
      {"gaspi_segment_use", {2, 0}},
      {"gaspi_wait", {2, 0}},
      {"gaspi_write", {2, 2000}},
      {"gaspi_write_list", {4, 600}},
      {"gaspi_write_list_notify", {2, 600}},
      {"gaspi_write_notify", {2, 128}},
      {"gaspix_allgather", {2, 18}},
      {"gaspix_allgatherv", {2, 24}},
      {"gaspix_allreduce", {2, 112}},
      {"gaspix_alltoall", {2, 40}},
      {"gaspix_alltoallv", {2, 16}},
      {"gaspix_broadcast", {2, 96}},
      {"gaspix_cart_create", {2, 0}},
      {"gaspix_flush", {2, 0}},
      {"gaspix_reply", {2, 10}},
      {"gaspix_segment_map", {2, 0}},
      {"gaspix_send", {2, 34}},
  };
  EXPECT_THAT(counts, testing::ContainerEq(expected));
  EXPECT_THAT(trace->problems, IsEmpty());
  for (const RankPair pair : {pair_of(0, 1), pair_of(1, 0)}) {
    EXPECT_EQ(summary.traffic[pair].transfers, 18);
    EXPECT_EQ(summary.traffic[pair].bytes, 3548);
  }
}

TEST_F(Recording, CountsAreExactWhenLinked) {
  ASSERT_NO_FATAL_FAILURE(load(run_pair({program("linked_workload"), "every-call"})));
  expect_every_call();
}

TEST_F(Recording, CountsAreExactWhenPreloaded) {
  ASSERT_NO_FATAL_FAILURE(
      load(run_pair({workload, "every-call"}, {{"LD_PRELOAD", library("libgaspi_trace.so")}})));
  expect_every_call();
}

TEST_F(Recording, CountsAreExactInSummaryMode) {
  ASSERT_NO_FATAL_FAILURE(load(
      run_pair({"--trace", folder, workload, "every-call"}, {{"GASPI_TRACE_MODE", " Summary"}})));
  expect_every_call();
  const test::Outcome refusal = run({test::installed("bin/gaspi_trace"), "-f", "perfetto", folder});
  EXPECT_EQ(refusal.status, 1);
  EXPECT_THAT(refusal.err, HasSubstr("kept only counters"));
}

TEST_F(Recording, LauncherSwitchesItOnAndArgumentsAreKept) {
  ASSERT_NO_FATAL_FAILURE(load(run_pair({"--trace", folder, workload, "standard"})));
  const Event post = events_of("gaspi_write_notify").at(0);
  EXPECT_EQ(post[Field::peer], 1 - post.rank());
  EXPECT_EQ(post[Field::bytes], 64);
  EXPECT_EQ(post[Field::notification], 2);
  EXPECT_EQ(post[Field::value], 12);
  EXPECT_GT(post.duration, 0);

  EXPECT_EQ(arrows.size(), 10);
  const auto stays = [](const auto& arrow) { return arrow.first.thread == arrow.second.thread; };
  EXPECT_EQ(std::ranges::count_if(arrows, stays), 4);  // those of the reads

  const std::vector<Event> commits = events_of("gaspi_group_commit");
  ASSERT_EQ(commits.size(), 2);
  EXPECT_NE(commits[0][Field::group], commits[1][Field::group]);
  EXPECT_EQ(commits[0][Field::team], commits[1][Field::team]);
  EXPECT_NE(commits[0][Field::team], 0);
}

TEST_F(Recording, ARerunIsToldFromTheEarlierRun) {
  ASSERT_EQ(run_pair({"--trace", folder, workload, "writes", "3"}).status, 0);
  ASSERT_NO_FATAL_FAILURE(load(run_pair({"--trace", folder, workload, "writes", "5"})));
  EXPECT_EQ(counts["gaspi_write"].first, 10);
  EXPECT_THAT(trace->problems, ElementsAre(HasSubstr("2 files from before the latest run")));
}

TEST_F(Recording, UnsuccessfulPollsFold) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "polls", "50000"})));
  for (const char* call : {"gaspi_notify_waitsome", "gaspi_notify_reset"}) {
    const std::vector<Event> runs = events_of(call);
    ASSERT_EQ(runs.size(), 1) << call;
    EXPECT_EQ(runs[0].calls, 50000);
  }
  EXPECT_EQ(counts["gaspi_write"], CallsAndBytes(67, 64 * 8));
  ASSERT_EQ(summary.full_queues.size(), 1);
  EXPECT_EQ((summary.full_queues[{0, 2}].calls), 3);
}

TEST_F(Recording, ACollectiveIsMatchedAcrossAPauseAndItsTimeouts) {
  ASSERT_NO_FATAL_FAILURE(load(run_pair({"--trace", folder, workload, "resumed"})));
  std::array<std::vector<Event>, 2> barriers;
  for (const Event& barrier : events_of("gaspi_barrier"))
    barriers.at(barrier.rank()).push_back(barrier);
  ASSERT_EQ(barriers[0].size(), 2);
  ASSERT_EQ(barriers[1].size(), 2);
  const Event& polls = barriers[0][0];
  const Event& resumed = barriers[0][1];
  EXPECT_EQ(polls.calls, 5);
  EXPECT_NEAR(resumed.entered, polls.start, 1);
  EXPECT_EQ(resumed[Field::sequence], 1);
  EXPECT_EQ(barriers[1][1][Field::sequence], 1);
  EXPECT_GT(summary.waits[pair_of(0, 1)].collectives, 0);
}

TEST_F(Recording, PausesAndRegions) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "marks"})));
  EXPECT_EQ(counts["gaspi_write"].first, 3);
  using Visits = std::map<std::string, std::uint64_t>;
  EXPECT_EQ(region_visits(), (Visits{{"outer", 1}, {"inner", 3}, {"never ended", 64}}));
  EXPECT_EQ(events_of("gaspi_write").at(0).depth, 2);

  ASSERT_NO_FATAL_FAILURE(
      load(run_preloaded({workload, "marks"}, {{"GASPI_TRACE_MODE", "summary"}})));
  EXPECT_EQ(region_visits(), (Visits{{"outer", 1}, {"inner", 3}}));
}

TEST_F(Recording, EventsAreCompactAndASummaryDoesNotGrow) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "writes", "200000"})));
  EXPECT_EQ(counts["gaspi_write"], CallsAndBytes(200000, 1600000));
  EXPECT_LT(file_size(), 400000 * 12);

  const Environment mode = {{"GASPI_TRACE_MODE", "summary"}};
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "writes", "1"}, mode)));
  const std::uintmax_t smallest = file_size();
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "writes", "200000"}, mode)));
  EXPECT_EQ(counts["gaspi_write"], CallsAndBytes(200000, 1600000));
  EXPECT_EQ(file_size(), smallest);
}

TEST_F(Recording, ThreadsLoseNothingAndReuseTheirLogs) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "threads", "3000"})));
  EXPECT_EQ(counts["gaspi_wait"].first, 90000);
  EXPECT_THAT(trace->threads.size(), testing::AllOf(testing::Ge(2), testing::Le(4)));
}

TEST_F(Recording, AKilledProcessLosesNoRecordAndShowsWhereItHung) {
  test::Process process(
      {{workload, "hangs", "5000"},
       {{"GASPI_TRACE_DIR", folder}, {"LD_PRELOAD", library("libgaspi_trace.so")}}});
  const auto hanging = HasSubstr("rank 0 ends inside gaspi_passive_receive");
  ASSERT_TRUE(test::eventually([&] {
    Trace so_far = load_trace({folder});
    summarise(so_far);
    return testing::Value(so_far.problems, testing::Contains(hanging));
  })) << process.err();
  ::kill(process.id(), SIGKILL);
  ASSERT_NO_FATAL_FAILURE(load(process.finish(), 128 + SIGKILL));
  EXPECT_EQ(counts["gaspi_write"].first, 5067);
  EXPECT_EQ(counts["gaspi_notify_waitsome"].first, 5007);
  EXPECT_THAT(trace->problems, ElementsAre(HasSubstr("(rank 0): unfinished"), hanging));
}

TEST_F(Recording, AFullDiskEndsTheTraceButNotTheProgram) {
  const test::Outcome outcome =
      run_preloaded({"unshare", "--map-root-user", "--mount", "sh", "-c",
                     R"(mkdir small && mount -t tmpfs -o size=200k none small &&
          GASPI_TRACE_DIR=small "$0" writes 100000 && cp -r small trace)",
                     workload});
  if (outcome.err.starts_with("unshare")) GTEST_SKIP() << "needs root: " << outcome.err;
  ASSERT_NO_FATAL_FAILURE(load(outcome));
  EXPECT_THAT(split(outcome.err, '\n'), ElementsAre(HasSubstr("No space left")));
  EXPECT_GT(counts["gaspi_write"].first, 1000);
  EXPECT_THAT(trace->problems, ElementsAre(HasSubstr("recording stopped early")));
}

TEST_F(Recording, AFileSizeLimitRaisesNoSignal) {
  const test::Outcome outcome =
      run_preloaded({"prlimit", "--fsize=4000000", workload, "writes", "1000000"});
  ASSERT_NO_FATAL_FAILURE(load(outcome));
  EXPECT_THAT(split(outcome.err, '\n'), ElementsAre(HasSubstr("File too large")));
}

TEST_F(Recording, AnUnwritableFolderGivesOneWarning) {
  for (const std::string& unwritable :
       {scratch.write("file", "") + "/trace", std::string("/proc")}) {
    const test::Outcome outcome = run_pair({"--trace", unwritable, workload, "standard"});
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    EXPECT_THAT(split(outcome.err, '\n'), ElementsAre(HasSubstr(unwritable)));
  }
}

TEST_F(Recording, AWrongModeIsNamed) {
  const test::Outcome outcome = run_preloaded({workload, "marks"}, {{"GASPI_TRACE_MODE", "sum"}});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_THAT(outcome.err, HasSubstr("must be events or summary"));
}

TEST_F(Recording, ChildrenLeaveTheTraceAlone) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({workload, "forks"})));
  EXPECT_THAT(trace->problems, IsEmpty());
  EXPECT_EQ(counts["gaspi_write"].first, 10);
  EXPECT_FALSE(counts.contains("gaspi_notify_reset"));
  EXPECT_THAT(summary.regions, IsEmpty());
}

TEST_F(Recording, OtherProgramsDoNotNoticeIt) {
  const test::Outcome outcome =
      run({"sh", "-c", "echo hello | cat"},
          {{"LD_PRELOAD", library("libgaspi_trace.so") + ":" + library("libgaspi_trace_mpiio.so")},
           {"LD_BIND_NOW", "1"}});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "hello\n");
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST_F(Recording, FindsALibraryThatIsLoadedLate) {
  ASSERT_NO_FATAL_FAILURE(load(run_preloaded({program("late_loader"), library("libGPI2.so.0")})));
  EXPECT_EQ(counts, (Counts{{"gaspi_proc_init", {1, 0}}, {"gaspi_proc_term", {1, 0}}}));
}

TEST_F(Recording, AlignsARankWhoseClocksAreWrong) {
  const test::Outcome probe = run({"unshare", "--time", "true"});
  if (probe.status != 0) GTEST_SKIP() << "needs root: " << probe.err;
  ASSERT_NO_FATAL_FAILURE(load(run_pair(
      {"--trace", folder, "sh", "-c",
       R"([ $GASPI_RANK = 0 ] || WORKLOAD_SKEW=-3600 exec unshare --time --monotonic 86400 "$@"
          exec "$@")",
       "-", workload, "ping-pong", "100"})));
  ASSERT_EQ(trace->clocks.size(), 2);
  ASSERT_TRUE(trace->clocks[1].uncertainty.has_value());
  // The ranks share a machine, so the truth is known, but for the readings' own error.
  EXPECT_NEAR(trace->clocks[1].clock.correction_at(0), 3600e9, 1e9);
  const std::vector<Event> barriers = events_of("gaspi_barrier");
  std::map<std::uint64_t, std::vector<Event>> meetings;
  for (const Event& barrier : barriers) meetings[barrier[Field::sequence]].push_back(barrier);
  ASSERT_EQ(meetings.size(), 101);
  for (const auto& [sequence, pair] : meetings) {
    EXPECT_LE(std::max(pair.at(0).start, pair.at(1).start),
              std::min(pair.at(0).end, pair.at(1).end) + 1e3);
  }
}

void Recording::expect_known_io(const test::Outcome& outcome) {
  ASSERT_NO_FATAL_FAILURE(load(outcome));
  EXPECT_THAT(trace->problems, IsEmpty());
  EXPECT_EQ(trace->processes.size(), 2);
  std::map<std::string, FileUse> files;
  for (const auto& [name, use] : summary.files) files[trace->catalogue.names()[name]] = use;
  EXPECT_EQ(files.size(), 2);
  EXPECT_EQ(files["no such file"].others.unsuccessful, 2);
  const FileUse& use = files["numbers.bin"];
  EXPECT_EQ(use.opens.calls, 2);
  EXPECT_EQ(CallsAndBytes(use.writes.calls, use.writes.bytes), CallsAndBytes(30, 30 * 40));
  EXPECT_EQ(CallsAndBytes(use.reads.calls, use.reads.bytes), CallsAndBytes(32, 28 * 40 + 4 * 8));
  EXPECT_EQ(use.others.calls, 2 * (6 + 6));
  EXPECT_EQ(std::int64_t(events_of("MPI_File_seek").at(0)[Field::offset]), -40);
  for (const Event& write : events_of("MPI_File_iwrite_at_all")) {
    EXPECT_EQ(write[Field::offset], 40 * write.rank());
  }
}

bool is_built(const std::string& name) {
  return std::filesystem::exists("layers/trace/test/" + name);
}

Words under_open_mpi(const Words& options, const std::string& name) {
  Words words = {"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2"};
  words.insert(words.end(), {"--mca", "pml", "ob1", "--mca", "btl", "self,vader"});
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {program(name), "numbers.bin"});
  return words;
}

TEST_F(Recording, IoOfOpenMpi) {
  if (!is_built("openmpi_workload")) GTEST_SKIP() << "Open MPI is not installed";
  expect_known_io(run(under_open_mpi({"-x", "LD_PRELOAD=" + library("libgaspi_trace_mpiio.so")},
                                     "openmpi_workload")));
}

TEST_F(Recording, IoOfMpich) {
  if (!is_built("mpich_workload")) GTEST_SKIP() << "MPICH is not installed";
  expect_known_io(
      run({"mpiexec.mpich", "-n", "2", "-genv", "LD_PRELOAD", library("libgaspi_trace_mpiio.so"),
           program("mpich_workload"), "numbers.bin"},
          {{"UCX_TLS", "self,sm"}}));
}

TEST_F(Recording, GaspiAndMpiShareOneFileWhenLinked) {
  if (!is_built("mixed_workload")) GTEST_SKIP() << "Open MPI is not installed";
  ASSERT_NO_FATAL_FAILURE(expect_known_io(run(under_open_mpi({}, "mixed_workload"))));
  EXPECT_EQ(counts["gaspi_barrier"].first, 2);
}

}  // namespace
}  // namespace gasket::trace
