// GASPI programs under gaspi_run, and under no launcher, on one host.
#include <list>
#include <thread>

#include "runtime/base/socket_address.h"
#include "runtime/bootstrap/frame.h"
#include "runtime/bootstrap/stream.h"
#include "test/cluster/jobs.h"

namespace gasket::test {
namespace {

// $0 is the probe.
Command wrapped(int ranks, const std::string& script) {
  return gaspi_run({"-n", std::to_string(ranks), "bash", "-c", script, probe()});
}

TEST(Bootstrap, WithoutALauncherThereIsOneRank) {
  EXPECT_THAT(run({{probe(), "twice"}}), Prints(sums(1) + sums(1, 2)));
}

TEST(Bootstrap, AForeignLauncherIsAnError) {
  for (const char* name : {"GASPI_NRANKS", "SLURM_STEP_NUM_TASKS", "PMI_SIZE"}) {
    EXPECT_THAT(run({{probe(), "sum"}, {{name, "4"}}}), Fails(3, text("{}=4 comes from", name)));
    EXPECT_THAT(run({{probe(), "sum"}, {{name, "1"}}}), Prints(sums(1)));
    EXPECT_THAT(run({{probe(), "sum"}, {{name, "4"}, {"GASPI_BOOTSTRAP", "alone"}}}),
                Prints(sums(1)));
  }
  EXPECT_THAT(run({{probe(), "sum"}, {{"GASPI_BOOTSTRAP", "pigeon"}}}),
              Fails(3, "alone, gaspi_run"));
  EXPECT_THAT(run({{probe(), "sum"}, {{"GASPI_BOOTSTRAP", "mpi"}}}), Fails(3, "MPI_Init"));
}

TEST(Bootstrap, SurvivesAWrapperThatClosesDescriptors) {
  EXPECT_THAT(run(wrapped(3, "for n in {3..64}; do exec {n}>&-; done; $0 sum; exit")),
              Prints(sums(3)));
}

TEST(Bootstrap, RanksMayJoinAgain) {
  EXPECT_THAT(run(gaspi_run({"-n", "3", probe(), "twice"})), Prints(sums(3) + sums(3, 2)));
  EXPECT_THAT(run(wrapped(3, "$0 sum && $0 sum 2")), Prints(sums(3) + sums(3, 2)));
}

TEST(Bootstrap, WhatARankStartsIsAJobOfItsOwn) {
  EXPECT_THAT(run(gaspi_run({"-n", "2", probe(), "child", probe() + " sum"})),
              Prints(sums(2) + sums(1) + sums(1)));
  const std::string nested = text("{} -n 3 {} sum", installed("bin/gaspi_run"), probe());
  EXPECT_THAT(run(gaspi_run({"-n", "2", probe(), "child", nested})),
              Prints(sums(2) + sums(3) + sums(3)));
}

TEST(Bootstrap, ARankThatNeverJoinsFailsInitAndIsNamed) {
  EXPECT_THAT(run(wrapped(3, "test $GASPI_RANK = 1 || exec $0 sum")),
              Fails(3, "exited with status 0 before gaspi_proc_init"));
  EXPECT_THAT(run(wrapped(2, "$0 sum; test $GASPI_RANK = 1 || exec $0 sum")),
              Fails(3, "rank 1 on "));
}

TEST(Bootstrap, TheAgentDropsStrangersAndImpostors) {
  const ScratchFolder folder;
  const std::string go = folder.path() + "/go";
  Process job(wrapped(2, text("test $GASPI_RANK = 0 || {{ echo $GASPI_LAUNCHER; until test -e {}; "
                              "do sleep 0.05; done; }}; exec $0 sum",
                              go)));
  ASSERT_TRUE(has_printed(job, "\n"));
  const std::string announced(trim(job.out()));
  const std::string name = split(announced, ':').at(0);
  const auto visit = [&](ByteView bytes) {
    FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto address = SocketAddress::local(name);
    EXPECT_EQ(::connect(socket.get(), address.get(), address.length), 0);
    launch::send_whole(socket.get(), bytes);
    return socket;
  };
  using launch::Frame;
  for (const Bytes& bytes :
       {Bytes(100000, std::byte{0xff}), Bytes(64), Frame{launch::Kind::kill}.encode()}) {
    EXPECT_TRUE(is_closed_by_peer(visit(bytes)));
  }
  std::list<FileDescriptor> silent;
  while (silent.size() < 200) silent.push_back(visit({}));
  EXPECT_TRUE(is_closed_by_peer(silent.front()));
  EXPECT_THAT(run({{probe(), "sum"},
                   {{"GASPI_LAUNCHER", name + ':' + std::string(32, '0')},
                    {"GASPI_RANK", "1"},
                    {"GASPI_NRANKS", "2"}}}),
              Fails(3, "does not know this process"));
  folder.write("go", "");
  EXPECT_THAT(job.finish(), Prints(sums(2) + Words{announced}));
}

TEST(FailureRule, ADeathThatNobodyWatchesEndsTheJob) {
  const Outcome outcome =
      run(gaspi_run({"-n", "3", "--failure-grace", "1", probe(), "lose", "ignore"}));
  EXPECT_THAT(outcome, Fails(1, "exited with status 0 without gaspi_proc_term"));
  EXPECT_THAT(outcome, Fails(1, "no rank has read its state vector"));
}

TEST(FailureRule, SurvivorsThatWatchGoOn) {
  const ScratchFolder folder;
  Process job(
      gaspi_run({"-n", "3", "--failure-grace", "3", probe(), "lose", folder.path() + "/go"}));
  ASSERT_TRUE(eventually([&] { return job.err().contains("rank 1"); }));
  std::this_thread::sleep_for(std::chrono::seconds(4));
  folder.write("go", "");
  const Outcome outcome = job.finish();
  EXPECT_THAT(outcome, Exits(1));
  EXPECT_EQ(outcome.out, "survived\nsurvived\n");
}

TEST(FailureRule, AKilledRankIsNoFailure) {
  const Outcome outcome = run(gaspi_run({"-n", "3", probe(), "kill"}));
  EXPECT_THAT(outcome, Prints(Words{"stubborn", "survived", "survived"}));
  EXPECT_EQ(outcome.err, "");
}

TEST(Scale, RunsAJobOf256Ranks) {
  EXPECT_THAT(run(gaspi_run({"-n", "256", probe(), "sum"})), Prints(sums(256)));
}

TEST(Scale, JobsStartedTogetherNeverMix) {
  std::list<Process> jobs;
  for (int factor = 1; factor <= 20; ++factor) {
    jobs.emplace_back(gaspi_run({"-n", "3", probe(), "sum", std::to_string(factor)}));
  }
  int factor = 0;
  for (Process& job : jobs) EXPECT_THAT(job.finish(), Prints(sums(3, ++factor)));
}

TEST(Scale, Runs200JobsBackToBack) {
  for (int job = 0; job < 200; ++job) {
    ASSERT_THAT(run(gaspi_run({"-n", "2", probe(), "sum"})), Prints(sums(2))) << job;
  }
}

}  // namespace
}  // namespace gasket::test
