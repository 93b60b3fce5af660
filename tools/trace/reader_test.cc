// Reads traces whose times are chosen, written with the tracer's own encoder.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "layers/trace/notes.h"
#include "layers/trace/thread_log.h"
#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"
#include "tools/trace/summary.h"

namespace gasket::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Json = nlohmann::json;

constexpr std::string_view kHostileName = "</script><img src=x onerror=alert(1)>\"\\\n\033[2J\xff";

struct Machine {
  std::string host = "node1";
  std::int64_t wall_error = 0;
  double drift = 0;
};

// One process's file. Its methods take true nanoseconds, and a tick is half of one.
class Writer {
 public:
  Writer(const std::string& folder, Rank rank, Rank ranks, Machine machine = {})
      : machine_(std::move(machine)), ranks_(ranks), file_(folder, text("rank-{}", rank)) {
    notes_.write("process",
                 {{"host", machine_.host}, {"program", "known"}, {"clock", machine_.host}});
    notes_.write("rank", {{"rank", rank}, {"ranks", ranks}});
    for (const std::uint64_t time : {0, 1'000'000'000}) {
      const std::uint64_t wall = (1ULL << 60) + machine_.wall_error + ticks(time) / 2;
      notes_.write("clock", {{"ticks", ticks(time)}, {"steady", ticks(time) / 2}, {"wall", wall}});
    }
  }
  ~Writer() { notes_.write("exit", {{"file_size", file_.size()}}); }

  void call(std::string_view name, Role role, std::uint64_t start, std::uint64_t end,
            const std::vector<Item>& items, int result = 0) {
    std::vector<FieldDescriptor> fields = {{"time", Encoding::difference},
                                           {"duration", Encoding::number},
                                           {"result", Encoding::signed_number}};
    for (const Item& item : items) fields.push_back({name_of(item.field), Encoding::number});
    log_.append({notes_.describe(name, role, fields), result, ticks(start), ticks(end), items});
  }

  void notify(std::uint64_t time, Rank peer, std::uint64_t bytes = 8) {
    call("gaspi_write_notify", Role::put, time, time + 10,
         {{Field::peer, peer},
          {Field::segment, 1},
          {Field::queue, 0},
          {Field::bytes, bytes},
          {Field::notified_segment, 1},
          {Field::notification, 7},
          {Field::value, 1}});
  }

  void await(std::uint64_t start, std::uint64_t end, int result = 0) {
    call("gaspi_notify_waitsome", Role::await, start, end,
         {{Field::segment, 1}, {Field::notification, 7}, {Field::items, 1}}, result);
    if (result != 0) return;
    call("gaspi_notify_reset", Role::reset, end + 10, end + 20,
         {{Field::segment, 1}, {Field::notification, 7}, {Field::value, 1}});
  }

  void barrier(std::uint64_t sequence, std::uint64_t start, std::uint64_t end) {
    call("gaspi_barrier", Role::barrier, start, end,
         {{Field::members, ranks_}, {Field::sequence, sequence}});
  }

  void named(std::string_view call_name, Role role, std::uint64_t start, std::uint64_t end,
             std::string_view name) {
    call(call_name, role, start, end, {{Field::name, notes_.name_id(name)}, {Field::bytes, 0}});
  }

 private:
  std::uint64_t ticks(std::uint64_t time) const {
    return 1000 + std::uint64_t(2 * double(time) * (1 + machine_.drift));
  }

  Machine machine_;
  Rank ranks_;
  TraceFile file_;
  Notes notes_{file_};
  ThreadLog log_{file_, notes_, 1, false};
};

class Reader : public testing::Test {
 protected:
  void load() {
    trace.emplace(load_trace({folder}));
    arrows.clear();
    summary = summarise(
        *trace, [this](Moment from, Moment to) { arrows.emplace_back(from.time, to.time); });
  }

  test::Outcome gaspi_trace(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), test::installed("bin/gaspi_trace"));
    return test::run({arguments, {}, "", scratch.path()});
  }

  std::string output_in(const std::string& format) {
    const test::Outcome outcome = gaspi_trace({"--format", format, folder, "-o", "out"});
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    return test::read_file(scratch.path() + "/out");
  }

  // Rank 0 notifies rank 1 inside a region, and both use a file; all under `name`.
  void write_exchange(std::string_view name = "solve") {
    Writer sender(folder, 0, 2);
    Writer receiver(folder, 1, 2);
    sender.named("region_begin", Role::region_begin, 100, 100, name);
    sender.notify(5000, 1, 4096);
    sender.call("gaspi_wait", Role::complete, 5100, 5200, {{Field::queue, 0}});
    sender.named("region_end", Role::region_end, 100, 7000, name);
    receiver.await(1000, 6000);
    for (Writer* writer : {&sender, &receiver}) {
      writer->barrier(0, 8000, 9000);
      writer->named("MPI_File_open", Role::file_open, 9000, 9100, name);
      writer->named("MPI_File_write", Role::file_write, 9100, 9200, name);
      writer->named("MPI_File_close", Role::file_close, 9200, 9300, name);
    }
  }

  std::string file_of(Rank rank) const { return text("{}/rank-{}.gtrace", folder, rank); }

  test::ScratchFolder scratch;
  const std::string folder = scratch.path() + "/trace";
  const std::string fixture = test::runfile("tools/trace/testdata/version1");
  std::optional<Trace> trace;
  Summary summary;
  std::vector<std::pair<Nanoseconds, Nanoseconds>> arrows;
};

Json data_in(const std::string& page) {
  constexpr std::string_view kOpening = R"(type="application/json">)";
  const std::size_t begin = page.find(kOpening) + kOpening.size();
  return Json::parse(page.substr(begin, page.find("</script", begin) - begin));
}

TEST_F(Reader, StillReadsVersionOne) {
  const test::Outcome outcome = gaspi_trace({fixture});
  EXPECT_EQ(outcome.out, test::read_file("tools/trace/testdata/version1.txt"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Reader, BlamesTheSenderAndCountsThePollsBefore) {
  {
    Writer waiter(folder, 0, 3);
    waiter.await(100, 400, 1);
    waiter.await(500, 2000);
    waiter.await(3000, 3500);
    waiter.await(4000, 4700);
    Writer(folder, 1, 3).notify(1900, 0);
    Writer(folder, 2, 3).notify(2500, 0);
  }
  load();
  EXPECT_EQ(summary.waits[pair_of(0, 1)].notifications, 300 + 1500);
  EXPECT_EQ(summary.waits[pair_of(0, 2)].notifications, 500);
  EXPECT_EQ(summary.waits[pair_of(0, kUnknownRank)].notifications, 700);
  EXPECT_THAT(arrows, ElementsAre(std::pair(1900, 2000), std::pair(2500, 3500)));
}

TEST_F(Reader, TellsOverwrittenNotificationsFromThoseOnTheirWay) {
  {
    Writer sender(folder, 0, 2);
    Writer waiter(folder, 1, 2);
    for (const int time : {100, 200, 1000, 1100}) sender.notify(time, 1);
    for (const int time : {300, 1200, 1300}) waiter.await(time - 50, time);
  }
  load();
  EXPECT_THAT(arrows,
              ElementsAre(std::pair(100, 300), std::pair(1000, 1200), std::pair(1100, 1300)));
}

TEST_F(Reader, BlamesTheLastToArriveEvenIfARankSkipsSome) {
  {
    Writer early(folder, 0, 3);
    Writer late(folder, 1, 3);
    Writer paused(folder, 2, 3);
    for (std::uint64_t round = 0; round < 200; ++round) {
      const std::uint64_t time = 1000 * round;
      early.barrier(round, time, time + 900);
      late.barrier(round, time + 700, time + 900);
      if (round >= 150) paused.barrier(round, time + 500, time + 900);
    }
  }
  load();
  EXPECT_EQ(summary.waits.size(), 2);
  EXPECT_EQ(summary.waits[pair_of(0, 1)].collectives, 200 * 700);
  EXPECT_EQ(summary.waits[pair_of(2, 1)].collectives, 50 * 200);
}

TEST_F(Reader, AlignsAClockThatIsWrongAndDrifts) {
  constexpr std::uint64_t kRound = 10'000'000;
  {
    Writer right(folder, 0, 2);
    Writer wrong(folder, 1, 2, {"node2", -5'000'000'000, 100e-6});
    for (std::uint64_t round = 0; round < 1000; ++round) {
      const std::uint64_t time = kRound * round;
      right.barrier(round, time, time + 6000);
      wrong.barrier(round, time + 1000, time + 7000);
      right.notify(time + kRound / 2, 1);
      wrong.await(time + 10000, time + kRound / 2 + 2000);
    }
  }
  load();
  ASSERT_EQ(arrows.size(), 1000);
  // The barriers' two lengths. The drift comes to 1 ms.
  const Nanoseconds uncertainty = trace->clocks[1].uncertainty.value_or(0);
  EXPECT_NEAR(uncertainty, 12000, 10);
  for (const auto& [from, to] : arrows) ASSERT_NEAR(to - from, 2000, uncertainty);
  EXPECT_EQ(summary.waits.count(pair_of(1, kUnknownRank)), 0);
}

TEST_F(Reader, KeepsAWallClockThatLooseBoundsAllow) {
  {
    Writer first(folder, 0, 2);
    Writer second(folder, 1, 2, {"node2"});
    first.barrier(0, 0, 1'000'000'000);
    second.barrier(0, 999'000'000, 1'200'000'000);
  }
  load();
  EXPECT_EQ(trace->clocks[1].clock.correction_at(0), 0);
}

TEST_F(Reader, ReadsUpToTheLastWholeRecordWhereverAFileEnds) {
  {
    Writer writer(folder, 0, 1);
    for (int index = 0; index < 3000; ++index) writer.notify(100 * index, 0);
  }
  load();
  const Extent second = trace->processes[0].threads.at(1).at(1);
  std::uint64_t previous = 3000;
  for (auto size = std::int64_t(second.offset + 200); size >= 0;
       size -= size > std::int64_t(second.offset) - 100 ? 1 : 97) {
    std::filesystem::resize_file(file_of(0), size);
    load();
    ASSERT_THAT(trace->problems, ElementsAre(testing::ContainsRegex("truncated|empty"))) << size;
    if (trace->processes.empty()) continue;
    const Traffic traffic = summary.traffic[pair_of(0, 0)];
    EXPECT_EQ(traffic.bytes, 8 * traffic.transfers);
    EXPECT_LE(traffic.transfers, previous);
    if (previous < 3000 && size > std::int64_t(second.offset)) {
      EXPECT_GE(traffic.transfers + 1, previous);
      EXPECT_GT(traffic.transfers, 500);
    }
    previous = traffic.transfers;
  }
}

TEST_F(Reader, NamesEachBadFileAndReportsTheRest) {
  for (Rank rank = 0; rank < 8; ++rank) Writer(folder, rank, 8).notify(100, 0);
  const auto patch = [this](Rank rank, std::size_t offset, char byte) {
    std::string content = test::read_file(file_of(rank));
    content.at(offset) = byte;
    scratch.write(text("trace/rank-{}.gtrace", rank), content);
  };
  load();
  const std::uint64_t first_record = trace->processes[0].threads.at(1).at(0).offset;
  patch(1, offsetof(Preamble, version), 2);
  scratch.write("trace/rank-2.gtrace", "something else entirely");
  std::filesystem::remove(file_of(3));
  patch(5, first_record, 99);
  patch(6, first_record - 5, 0x7f);
  std::filesystem::remove(file_of(7));
  ASSERT_EQ(::mkfifo(file_of(7).c_str(), 0600), 0);
  scratch.write("trace/notes.txt", "");
  Writer(folder, 70000, 70001).notify(100, 0);

  const test::Outcome outcome = gaspi_trace({folder});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(
      split(outcome.err, '\n'),
      ElementsAre(HasSubstr("notes.txt: left out"),
                  HasSubstr("rank-1.gtrace: written in the newer format 2"),
                  HasSubstr("rank-2.gtrace: not a GASPI trace"),
                  HasSubstr("rank-7.gtrace: not a regular file"),
                  HasSubstr("the limit is 65535 ranks"), HasSubstr("ranks 1-3, 7 of 8 are missing"),
                  HasSubstr("(rank 6): damaged: there is no valid block"),
                  HasSubstr("(rank 5): damaged: a record has no descriptor")));
  EXPECT_THAT(outcome.out, HasSubstr("known: 4 of 8 ranks on 1 host"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("gaspi_write_notify +2 "));
  EXPECT_EQ(data_in(output_in("html"))["problems"].size(), 8);
}

TEST_F(Reader, RefusesWhatItCannotDo) {
  write_exchange();
  const auto expect_refusal = [this](const std::vector<std::string>& arguments, int status,
                                     const std::string& cause) {
    const test::Outcome outcome = gaspi_trace(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.describe();
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expect_refusal({"nowhere"}, 1, "nowhere: cannot open it: No such file");
  expect_refusal({folder, "--format", "pdf"}, 2, "pdf");
  expect_refusal({folder, "--top", "-1"}, 2, "--top");
  expect_refusal({folder, "-o", file_of(0)}, 2, "the name of a trace file");
  expect_refusal({folder, "-o", "/dev/full"}, 1, "No space left");
}

TEST_F(Reader, PerfettoHasSlicesAndArrows) {
  write_exchange(kHostileName);
  std::multimap<std::string, Json> phases;
  const Json document = Json::parse(output_in("perfetto"));
  for (const Json& event : document["traceEvents"]) phases.emplace(event["ph"], event);
  EXPECT_EQ(phases.count("X"), 12);
  for (const char* phase : {"B", "E", "s", "f"}) ASSERT_EQ(phases.count(phase), 1) << phase;
  const Json& post = phases.lower_bound("X")->second;
  const Json& tail = phases.find("s")->second;
  const Json& tip = phases.find("f")->second;
  EXPECT_EQ(post["args"]["bytes"], 4096);
  EXPECT_EQ(tail["ts"], 5.0);
  EXPECT_EQ(tail["tid"], post["tid"]);
  EXPECT_EQ(tip["ts"], 5.999);
  EXPECT_NE(tip["pid"], tail["pid"]);
  EXPECT_EQ(tip["id"], tail["id"]);
  EXPECT_THAT(phases.find("B")->second["name"].get<std::string>(),
              testing::StartsWith(std::string(kHostileName.substr(0, kHostileName.size() - 1))));
}

TEST_F(Reader, PerfettosArrowEndsOnAWaitThatTookNoTime) {
  Writer(folder, 0, 2).notify(5000, 1);
  Writer(folder, 1, 2).await(6000, 6000);
  std::map<std::string, double> times;
  const Json document = Json::parse(output_in("perfetto"));
  for (const Json& event : document["traceEvents"]) {
    times[event["ph"] == "f" ? "tip" : event["name"]] = event.value("ts", 0.0);
  }
  EXPECT_EQ(times.at("tip"), times.at("gaspi_notify_waitsome"));
}

TEST_F(Reader, NamesStayText) {
  write_exchange(kHostileName);
  EXPECT_THAT(output_in("text"), HasSubstr(R"(alert(1)>"\\012\033[2J)"));
  EXPECT_THAT(output_in("sddf"),
              HasSubstr(R"([46] { "</script><img src=x onerror=alert(1)>\"\\\012\033[2J)"));
  const std::string page = output_in("html");
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(data_in(page)["timeline"]["labels"].dump(), HasSubstr("</script><img"));
}

TEST_F(Reader, SddfDescribesItsRecordsFirst) {
  write_exchange();
  const std::string sddf = output_in("sddf");
  EXPECT_THAT(sddf, testing::StartsWith("SDDFA\n"));
  EXPECT_THAT(sddf, HasSubstr("  int \"rank\";\n  int \"thread\";\n  double \"calls\";\n"
                              "  int \"result\";\n  int \"queue\";\n};;"));
  EXPECT_THAT(sddf, HasSubstr(R"("gaspi_wait" { 0.000005100, 0.000000100, 0, 1, 1, 0, 0 };;)"));
  EXPECT_LT(sddf.rfind("\n#"), sddf.find(" };;"));
}

TEST_F(Reader, ThePageOfALargeTraceStaysSmall) {
  constexpr Rank kRanks = 300;
  for (Rank rank = 0; rank < kRanks; ++rank) {
    Writer writer(folder, rank, kRanks);
    for (std::uint64_t round = 0; round < 300; ++round) {
      writer.notify(1000 * round, (rank + 1) % kRanks);
      writer.await(1000 * round + 100, 1000 * round + 500);
    }
  }
  const test::Outcome outcome = test::run(
      {{"prlimit", "--nofile=16", test::installed("bin/gaspi_trace"), "-f", "html", folder}});
  ASSERT_EQ(outcome.err, "");
  EXPECT_LT(outcome.out.size(), 1 << 20);
  const Json data = data_in(outcome.out);
  std::uint64_t bytes = 0;
  for (const Json& cell : data["matrix"]["bytes"]) bytes += cell.get<std::uint64_t>();
  EXPECT_EQ(bytes, kRanks * 300 * 8);
  const Json& slices = data["timeline"]["rows"][0]["calls"];
  std::uint64_t calls = 0;
  for (std::size_t at = 5; at < slices.size(); at += 8) calls += slices[at].get<std::uint64_t>();
  EXPECT_EQ(calls, 900);
}

TEST_F(Reader, Otf2PrintAcceptsTheArchive) {
#ifndef GASKET_HAS_OTF2
  GTEST_SKIP() << "OTF2 is not installed";
#endif
  const auto print = [this](const std::string& source, const std::string& archive) {
    const test::Outcome written = gaspi_trace({"--format", "otf2", source, "-o", archive});
    EXPECT_EQ(written.status, 0) << written.describe();
    const test::Outcome printed =
        test::run({{"otf2-print", "-A", "--warnings-as-errors", archive + "/traces.otf2"},
                   {},
                   "",
                   scratch.path()});
    EXPECT_EQ(printed.status, 0) << printed.describe();
    EXPECT_EQ(printed.err, "");
    EXPECT_THAT(printed.out, Not(HasSubstr("INVALID")));
    return printed.out;
  };
  write_exchange(kHostileName);
  const std::string listing = print(folder, "exchange");
  for (const char* pattern : {"RMA_PUT +0 +5000 [^\n]*Remote: 1 [^\n]*Bytes: 4096",
                              "RMA_OP_COMPLETE_NON_BLOCKING +0 +5200", "NOTIFY_OUT",
                              "RMA_WAIT_CHANGE +1 +6000", "BARRIER", "IO_OPERATION_COMPLETE"}) {
    EXPECT_THAT(listing, testing::ContainsRegex(pattern));
  }
  EXPECT_THAT(gaspi_trace({"-f", "otf2", folder, "-o", "exchange"}).err, HasSubstr("already"));
  print(fixture, "real");
  print(file_of(1), "partial");
}

}  // namespace
}  // namespace gasket::trace
