// gaspi_run on one host, with programs that know nothing of GASPI.
#include <pty.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "launcher/io/child.h"
#include "test/cluster/jobs.h"

namespace gasket::test {
namespace {

Command script(Words options, const std::string& body) {
  options.insert(options.end(), {"sh", "-c", body});
  return gaspi_run(options);
}

// A shell command in which $0 is gaspi_run.
Outcome in_shell(const std::string& line) {
  return run({{"bash", "-c", "set -o pipefail; " + line, installed("bin/gaspi_run")}});
}

TEST(Launcher, TellsEachRankWhoItIs) {
  EXPECT_THAT(run(script({"-n", "2", "--transport", "shm"},
                         "echo $GASPI_RANK $GASPI_NRANKS $GASPI_SOCKET $GASPI_TRANSPORT")),
              Prints(Words{"0 2 0 shm", "1 2 1 shm"}));
  Command command = script({"--nodes=1"}, "echo $LD_LIBRARY_PATH");
  command.environment["LD_LIBRARY_PATH"] = "/mine";
  EXPECT_THAT(run(command).out, testing::EndsWith("/prefix/lib64:/mine\n"));
}

TEST(Launcher, PassesArgumentsAsTyped) {
  const Outcome outcome = run(gaspi_run(
      {"-n", "1", "--", "printf", "<%s>", "-n", "", "a  b", "[a,b]", "--", "--help", "$(x)'\"\n"}));
  EXPECT_EQ(outcome.out, "<-n><><a  b><[a,b]><--><--help><$(x)'\"\n>");
}

TEST(Launcher, FindsProgramsInTheWorkingDirectory) {
  const ScratchFolder folder;
  for (const std::string name : {"test", "first"}) {
    ::chmod(folder.write(name, text("#!/bin/sh\necho {} $GASPI_RANK \"$1\"", name)).c_str(), 0700);
  }
  Command command = gaspi_run({"-n", "2", "-b", "first", "test", "a b"});
  command.directory = folder.path();
  EXPECT_THAT(run(command), Prints(Words{"first 0 a b", "test 1 a b"}));
}

TEST(Launcher, ReadsNumbersAsDecimal) {
  EXPECT_EQ(split(run(gaspi_run({"--dry-run", "-n", "010"})).out, '\n').size(), 10U);
}

TEST(Launcher, RefusesBadUsage) {
  EXPECT_THAT(run(gaspi_run({"-n", "0", "true"})), Fails(2, "--nodes"));
  EXPECT_THAT(run(gaspi_run({"-n", "65536", "true"})), Fails(2, "--nodes"));
  EXPECT_THAT(run(gaspi_run({"-n", "1", "--tagoutput", "true"})), Fails(2, "unknown option"));
  EXPECT_THAT(run(gaspi_run({"-n", "1", "--bind", "rack", "true"})), Fails(2, "core"));
  EXPECT_THAT(run(gaspi_run({"-n", "1"})), Fails(1, "no program"));
  EXPECT_THAT(run(gaspi_run({"true"})), Fails(1, "-n"));
  EXPECT_THAT(run(gaspi_run({"-n", "1", "-m", "", "true"})), Fails(2, "--machinefile"));
  EXPECT_THAT(run(gaspi_run({"-n", "2", "no-such-program"})), Fails(127, "no-such-program"));
  EXPECT_THAT(run(gaspi_run({"-n", "2", "-b", "sleep", "/", "1000"})), Fails(126, "cannot run /"));
  EXPECT_THAT(run(gaspi_run({"-h"})).out, HasSubstr("--machinefile"));
}

TEST(Launcher, DryRunContactsNobody) {
  const ScratchFolder folder;
  const Outcome outcome = run(gaspi_run({"--dry-run", "-m", folder.write("m", "A:2\nb\na"), "true"},
                                        {{"GASPI_SSH", "touch " + folder.path() + "/contacted"}}));
  EXPECT_EQ(outcome.out, "0 a\n1 a\n2 b\n3 a\n");
  EXPECT_NE(::access((folder.path() + "/contacted").c_str(), F_OK), 0);
}

TEST(Launcher, NeedsNoSshForAnyNameOfThisHost) {
  const ScratchFolder folder;
  Command command =
      script({"-m", folder.write("m", "LocalHost\n127.0.0.1\n")}, "echo $GASPI_SOCKET");
  command.environment["GASPI_SSH"] = "false";
  EXPECT_THAT(run(command), Prints(Words{"0", "1"}));
}

TEST(LauncherOutput, ComesInWholeLines) {
  const Outcome outcome = run(
      script({"-n", "4", "--tag-output"},
             "printf \"$GASPI_RANK-\"; sleep 0.3; printf '%200000s\\n' x; printf end; echo e >&2"));
  Words expected;
  for (int rank = 0; rank < 4; ++rank) {
    expected.push_back(text("[{0}] {0}-{1:>200000}", rank, "x"));
    expected.push_back(text("[{}] end", rank));
  }
  EXPECT_TRUE(testing::Value(outcome, Prints(expected)));
  EXPECT_THAT(split(outcome.err, '\n'), UnorderedElementsAre("[0] e", "[1] e", "[2] e", "[3] e"));
}

TEST(LauncherOutput, StdinGoesToRankZeroAndBytesStayAsTheyAre) {
  Command command = gaspi_run({"-n", "3", "cat"});
  command.input = binary_noise(6'000'000);
  EXPECT_TRUE(run(command).out == command.input);
}

TEST(LauncherOutput, WaitsForASlowReaderInBoundedMemory) {
  EXPECT_THAT(in_shell("(ulimit -d 60000; $0 -n 2 sh -c 'yes | head -c 50000000') | "
                       "(sleep 1; wc -c)"),
              Prints(Words{"100000000"}));
}

TEST(LauncherOutput, EndsTheJobWhenItCannotBeWritten) {
  EXPECT_THAT(in_shell("$0 -n 2 yes | head -1"), Exits(128 + SIGPIPE));
  EXPECT_THAT(in_shell("$0 -n 2 echo lost >/dev/full"), Fails(1, "No space left"));
  EXPECT_THAT(in_shell("$0 -n 2 echo closed <&- >&-"), Exits(0));
}

TEST(LauncherOutput, ShowsAPromptOnATerminal) {
  int master = -1;
  const pid_t child = ::forkpty(&master, nullptr, nullptr, nullptr);
  if (child == 0) {
    ::execl(installed("bin/gaspi_run").c_str(), "gaspi_run", "-n", "1", "sh", "-c",
            "test -t 1 && printf 'name? '; read name; echo \"hello $name\"; exec sleep 1000",
            nullptr);
    ::_exit(127);
  }
  const FileDescriptor terminal(master);
  launch::make_non_blocking(terminal);
  std::string screen;
  const auto shows = [&](const char* expected) {
    return eventually([&] {
      for (char letter = 0; ::read(master, &letter, 1) == 1;) screen += letter;
      return screen.contains(expected);
    });
  };
  EXPECT_TRUE(shows("name? ") && ::write(master, "Ada\n", 4) == 4 && shows("hello Ada")) << screen;
  ASSERT_EQ(::write(master, "\3", 1), 1);
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
}

TEST(LauncherStatus, NamesAFailedRank) {
  EXPECT_THAT(run(script({"-n", "3"}, "test $GASPI_RANK != 2 || exit 7")),
              testing::AllOf(Fails(7, "rank 2 on "), Fails(7, "exited with status 7")));
  EXPECT_THAT(run(script({"-n", "2"}, "test $GASPI_RANK = 0 || kill -9 $$")),
              Fails(137, "killed by signal 9"));
}

TEST(LauncherStatus, IsThatOfTheRanksThatFinishWhenFailuresAreTolerated) {
  const Words options = {"-n", "2", "--tolerate-failures", "--failure-grace", "0"};
  EXPECT_THAT(run(script(options, "test $GASPI_RANK = 1 || kill -9 $$; sleep 0.3; echo done")),
              Prints(Words{"done"}));
  EXPECT_THAT(run(script(options, "exit $((5 - 5 * GASPI_RANK))")), Exits(5));
  EXPECT_THAT(run(script(options, "exit $((5 * GASPI_RANK))")), Exits(5));
  EXPECT_THAT(run(script(options, "kill -9 $$")), Exits(137));
}

TEST(LauncherStatus, TimeoutEndsRanksThatIgnoreSignals) {
  EXPECT_THAT(
      run(script({"-n", "2", "--timeout", "0.3", "--kill-after", "1"}, "trap '' TERM; sleep 1000")),
      Fails(124, "time limit of 0.3 s"));
}

TEST(LauncherSignals, ReachTheRanks) {
  const JobMark mark;
  Process job(mark.put_on(script({"-n", "2"},
                                 "trap 'echo usr1' USR1; trap 'exit 0' INT; echo ready; "
                                 "while :; do sleep 0.05; done")));
  ASSERT_TRUE(has_printed(job, "ready", 2));
  ::kill(job.id(), SIGUSR1);
  ASSERT_TRUE(has_printed(job, "usr1", 2));
  ::kill(job.id(), SIGINT);
  EXPECT_THAT(job.finish(), Exits(128 + SIGINT));
  EXPECT_THAT(mark.processes(), IsEmpty());
}

// The rank's child leaves its session and its parent, as a daemon does.
constexpr const char* kLeavesADaemon = "(setsid sleep 1000 &); echo ready; ";

TEST(LauncherLeftovers, NoneAfterAGoodEnd) {
  const JobMark mark;
  EXPECT_THAT(run(mark.put_on(script({"-n", "2"}, kLeavesADaemon))), Exits(0));
  EXPECT_THAT(mark.processes(), IsEmpty());
}

TEST(LauncherLeftovers, NoneAfterAnyPartIsKilled) {
  for (const std::string part :
       {"gaspi_run\n", "gasket-keeper\n", "gasket-agent\n", "GASPI_RANK=1"}) {
    const JobMark mark;
    Process job(mark.put_on(
        script({"-n", "2", "--failure-grace", "0"}, std::string(kLeavesADaemon) + "sleep 1000")));
    ASSERT_TRUE(has_printed(job, "ready", 2));
    for (const pid_t process : mark.processes(part)) ::kill(process, SIGKILL);
    EXPECT_THAT(job.finish(), testing::AnyOf(Exits(137), Fails(1, "lost host"))) << part;
    EXPECT_THAT(mark.leftovers(), IsEmpty()) << part;
  }
}

TEST(LauncherBinding, KeepsWithinTheAllowedCpus) {
  cpu_set_t allowed;
  ASSERT_EQ(::sched_getaffinity(0, sizeof allowed, &allowed), 0);
  if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) GTEST_SKIP() << "needs CPUs 0 and 1";
  const auto bound = [](const char* cpus, const char* machine, const char* options) {
    return in_shell(
        text("HWLOC_SYNTHETIC='{}' taskset -c {} $0 -n 3 {} sh -c 'echo $GASPI_RANK "
             "$(grep Cpus_allowed_list /proc/$$/status | cut -f2) $GASPI_SET_NUMA_SOCKET'",
             machine, cpus, options));
  };
  EXPECT_THAT(bound("0,1", "core:2 pu:1", "--bind core"), Prints(Words{"0 0", "1 1", "2 0"}));
  EXPECT_THAT(bound("1", "core:2 pu:1", "--bind core"), Prints(Words{"0 1", "1 1", "2 1"}));
  EXPECT_THAT(bound("0,1", "core:1 pu:2", "--bind core"), Prints(Words{"0 0-1", "1 0-1", "2 0-1"}));
  EXPECT_THAT(bound("0,1", "numa:2 pu:1", "-N"), Prints(Words{"0 0 1", "1 1 1", "2 0 1"}));
  EXPECT_THAT(bound("1", "numa:2 pu:1", "--bind numa"), Prints(Words{"0 1 1", "1 1 1", "2 1 1"}));
  EXPECT_THAT(bound("0,1", "core:2 pu:1", "--bind none"), Prints(Words{"0 0-1", "1 0-1", "2 0-1"}));
}

TEST(Launcher, RunsRankZeroInTheDebugger) {
  GASKET_SKIP_FOR(missing_program({"gdb"}));
  Command command = script({"-n", "2", "-d"}, "echo \"ran $GASPI_RANK\"");
  command.input = "run\nquit\n";
  const Outcome outcome = run(command);
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("(gdb)"), HasSubstr("ran 0\n"), HasSubstr("ran 1\n")));
}

}  // namespace
}  // namespace gasket::test
