// gaspi_run and gaspi_cleanup between hosts, with programs that know nothing of GASPI.
#include <sys/stat.h>

#include <thread>

#include "launcher/io/child.h"
#include "test/cluster/jobs.h"

namespace gasket::test {
namespace {

class OverSsh : public testing::Test {
 protected:
  void SetUp() override {
    GASKET_SKIP_FOR(Cluster::obstacle());
    cluster_.emplace(4);
  }

  Command job(const std::string& machines, Words arguments, Environment environment = {}) {
    const std::string file = cluster_->folder().write(text("m{}", ++files_), machines);
    arguments.insert(arguments.begin(), {"-m", file});
    return mark_.put_on(cluster_->on(0, gaspi_run(arguments, std::move(environment))));
  }

  // Also the agents, which do not have the mark.
  bool is_clean(int host) const {
    return eventually([&] {
      return cluster_->shell(host, "grep -hxE 'sleep|ssh|gasket-.*' /proc/*/comm || :").empty();
    });
  }

  const Environment impatient_ = {{"GASPI_FAILURE_TIMEOUT", "2"}};
  const Words idle_ = {"sh", "-c", "(setsid sleep 1000 &); echo ready; sleep 1000"};
  std::optional<Cluster> cluster_;
  JobMark mark_;
  int files_ = 0;
};

TEST_F(OverSsh, ForwardsArgumentsEnvironmentAndDirectoryAsText) {
  const std::string awkward = "a 'b' \"c\" $(touch gotcha) `d` \\ ;*";
  const std::string show = cluster_->folder().write(
      awkward + "/show",
      "#!/bin/sh\necho \"$GASPI_RANK $GASPI_SOCKET $(hostname) $1|$NOTE|${PWD##*/}\"");
  ::chmod(show.c_str(), 0700);
  const std::string copy =
      cluster_->folder().write(awkward + "/run", read_file(installed("bin/gaspi_run")));
  ::chmod(copy.c_str(), 0700);
  const std::string machines = cluster_->folder().write("m", "node1\n10.77.0.3\nNODE1\n");
  const Outcome outcome = run(cluster_->on(0, {.arguments = {copy, "-m", machines, "show", awkward},
                                               .environment = {{"NOTE", awkward}},
                                               .directory = show.substr(0, show.rfind('/'))}));
  const std::string tail = text("{0}|{0}|{0}", awkward);
  EXPECT_THAT(outcome,
              Prints(Words{"0 0 node1 " + tail, "1 0 node2 " + tail, "2 1 node1 " + tail}));
}

TEST_F(OverSsh, LoadsTheAgentWithTheUsersLibraryPath) {
  EXPECT_THAT(
      run(job("node1", {"sh", "-c", "tr '\\0' '\\n' </proc/$PPID/environ | grep ^LD_LIBRARY"},
              {{"LD_LIBRARY_PATH", "/it's $(mine)"}})),
      Prints(Words{"LD_LIBRARY_PATH=/it's $(mine)"}));
}

TEST_F(OverSsh, ALoginShellSeesNothingOfTheUsers) {
  GASKET_SKIP_FOR(missing_program({"tcsh"}));
  cluster_->set_login_shell(1, "tcsh");
  const std::string awkward = "a!b 'c'\n\\n%s\\";
  const auto copy = [&](const std::string& name) {
    std::string path =
        cluster_->folder().write(awkward + '/' + name, read_file(installed("bin/" + name)));
    ::chmod(path.c_str(), 0700);
    return path;
  };
  const std::string machines = cluster_->folder().write("m", "node1");
  const Environment environment = {{"LD_LIBRARY_PATH", '/' + awkward}};
  const Outcome outcome =
      run(cluster_->on(0, {{copy("gaspi_run"), "-m", machines, "sh", "-c",
                            "grep -zhE '^(SHELL|LD_LIBRARY_PATH)=' /proc/$PPID/environ"},
                           environment}));
  EXPECT_THAT(outcome, Exits(0));
  EXPECT_THAT(split(outcome.out, '\0'),
              UnorderedElementsAre(testing::EndsWith("/tcsh"), "LD_LIBRARY_PATH=/" + awkward));

  const Process rank(cluster_->on(
      1, {{"sh", "-c", "echo ready; exec sleep 1000"}, {{"GASPI_LAUNCHER", "gasket-other:job"}}}));
  ASSERT_TRUE(has_printed(rank, "ready"));
  const Outcome listed =
      run(cluster_->on(0, {{copy("gaspi_cleanup"), "-c", "-m", machines}, environment}));
  EXPECT_THAT(listed, Exits(0));
  EXPECT_THAT(listed.out, HasSubstr("sleep 1000"));
}

// node2 is reached through node1, whose agent has neither the limits nor the umask.
TEST_F(OverSsh, ForwardsSoftLimitsAndTheUmask) {
  const auto limits_after = [&](const std::string& changes, const std::string& report) {
    const std::string machines = cluster_->folder().write("m", "node[0-2]");
    return run(cluster_->on(
        0, {{"bash", "-ec", changes + R"(; exec "$@")", "bash", installed("bin/gaspi_run"), "-m",
             machines, "--fan-out", "1", "bash", "-c", report}}));
  };
  EXPECT_THAT(limits_after("ulimit -S -s 23456 -n 345 -t 4567 -f 56789; umask 057",
                           "echo $(ulimit -s) $(ulimit -n) $(ulimit -t) $(ulimit -f) $(umask)"),
              Prints(Words(3, "23456 345 4567 56789 0057")));
  const std::string own = run(job("node1", {"bash", "-c", "ulimit -l"})).out;
  EXPECT_THAT(split(limits_after("ulimit -S -l 4", "ulimit -l").out, '\n'),
              UnorderedElementsAre("4", trim(own), trim(own)));
}

TEST_F(OverSsh, KeepsWithinAHostsHardLimits) {
  const std::string strict = cluster_->folder().write(
      "strict", text(R"(exec ssh -F {}/ssh_config "$1" "ulimit -Sn 100; ulimit -Hn 200; $2")",
                     cluster_->folder().path()));
  EXPECT_THAT(run(job("node1", {"sh", "-c", "ulimit -n"}, {{"GASPI_SSH", "sh " + strict}})),
              Prints(Words{"200"}));
}

TEST_F(OverSsh, NumbersTheRanksOfOneMachineTogetherUnderAnyName) {
  EXPECT_THAT(run(job("node1\n10.77.0.2:2\nnode2\nnode1",
                      {"sh", "-c", "echo $GASPI_RANK $(hostname) $GASPI_SOCKET"})),
              Prints(Words{"0 node1 0", "1 node1 1", "2 node1 2", "3 node2 0", "4 node1 3"}));
}

TEST_F(OverSsh, IsNotNeededForAnyNameOfThisHost) {
  const Words show = {"sh", "-c", "echo $(hostname) $GASPI_SOCKET"};
  EXPECT_THAT(
      run(job("node0.cluster.test\nnode0\nalias0\nroot@10.77.0.1", show, {{"GASPI_SSH", "false"}})),
      Prints(Words{"node0 0", "node0 1", "node0 2", "node0 3"}));
  cluster_->shell(0,
                  "echo '10.77.0.2 node0.elsewhere.test' >>/etc/hosts; "
                  "echo '127.0.1.1 node0.debian.test' >>/etc/hosts");
  EXPECT_THAT(run(job("node0.elsewhere.test", show)), Prints(Words{"node1 0"}));
  EXPECT_THAT(run(job("node0.debian.test", show, {{"GASPI_SSH", "false"}})),
              Prints(Words{"node0 0"}));
}

TEST_F(OverSsh, IsNotUsedForTheFullNameOfASlurmNode) {
  const std::string srun = cluster_->folder().write("bin/srun", "#!/bin/sh\necho srun was run >&2");
  ::chmod(srun.c_str(), 0700);
  const Environment allocation = {{"SLURM_JOB_ID", "7"},
                                  {"SLURM_JOB_NODELIST", "node[1-2]"},
                                  {"SLURM_TASKS_PER_NODE", "1(x2)"},
                                  {"PATH", cluster_->folder().path() + "/bin:/usr/bin:/bin"}};
  EXPECT_THAT(run(job("node1.cluster.test", {"hostname"}, allocation)), Fails(1, "srun was run"));
  cluster_->shell(0, "echo '10.77.0.4 node1.elsewhere.test' >>/etc/hosts");
  EXPECT_THAT(run(job("node1.elsewhere.test", {"hostname"}, allocation)), Prints(Words{"node3"}));
}

// With a fan-out of one, node2 would be reached from the worker's agent, which cannot log in there.
TEST_F(OverSsh, LogsInAsTheUserOfTheMachineFile) {
  for (const int host : {0, 1}) cluster_->add_user(host, "worker");
  const auto copy = [&](const std::string& name) {
    for (int host = 0; host < 3; ++host)
      cluster_->shell(host, text("cp {} /run", installed("bin/" + name)));
    return "/run/" + name;
  };
  const std::string launcher = copy("gaspi_run");
  const auto users_on = [&](const std::string& machines) {
    return run(cluster_->on(
        0, {.arguments = {launcher, "-m", cluster_->folder().write("m", machines), "--fan-out", "1",
                          "sh", "-c", "echo $(hostname) $(id -un) $USER"},
            .environment = {{"USER", "me"}},
            .directory = "/"}));
  };
  EXPECT_THAT(users_on("worker@node1\nnode2"),
              Prints(Words{"node1 worker worker", "node2 root me"}));
  EXPECT_THAT(users_on("worker@node0"), Prints(Words{"node0 worker worker"}));

  const std::string machines = cluster_->folder().write("m", "worker@node1");
  const Process rank(cluster_->on(1, {{"setpriv", "--reuid=4242", "--regid=4242", "--clear-groups",
                                       "sh", "-c", "echo ready; exec sleep 1000"},
                                      {{"GASPI_LAUNCHER", "gasket-other:job"}}}));
  ASSERT_TRUE(has_printed(rank, "ready"));
  EXPECT_THAT(run(cluster_->on(0, {{copy("gaspi_cleanup"), "-c", "-m", machines}})).out,
              HasSubstr("sleep 1000"));
}

TEST_F(OverSsh, RunsInTheAllocationsOfOtherBatchSystems) {
  const ScratchFolder& folder = cluster_->folder();
  const Environment sources = {
      {"PBS_NODEFILE",
       folder.write("pbs", "node0.cluster.test\nnode1.cluster.test\nnode1.cluster.test\n")},
      {"LSB_MCPU_HOSTS", "node0 1 node1 2 "},
      {"PE_HOSTFILE",
       folder.write("pe", "node0 1 all.q@node0 UNDEFINED\nnode1 2 all.q@node1 UNDEFINED\n")}};
  for (const auto& source : sources) {
    EXPECT_THAT(
        run(cluster_->on(0, gaspi_run({"sh", "-c", "echo $GASPI_RANK $(hostname)"}, {source}))),
        Prints(Words{"0 node0", "1 node1", "2 node1"}))
        << source.first;
    EXPECT_THAT(run(gaspi_run({"--dry-run", "-n", "2"}, {source})).out, HasSubstr("\n1 node1"));
  }
  EXPECT_THAT(run(job("node2", {"hostname"}, sources)), Prints(Words{"node2"}));
}

TEST_F(OverSsh, RunsSeveralPrograms) {
  const std::string programs = cluster_->folder().write(
      "programs", "1 echo master : %t\n* sh -c 'echo $(hostname) $0 $1' %o");
  EXPECT_THAT(run(job("node[0-3]", {"--fan-out", "1", "--multi-prog", programs, "--", "-v"})),
              Prints(Words{"node0 0 -v", "master : 1 -v", "node2 1 -v", "node3 2 -v"}));
  EXPECT_THAT(run(job("node[0-1]", {"--dry-run", "--multi-prog", programs})).out,
              HasSubstr(R"(1 node1 "echo" "master" ":" "1")"));
  EXPECT_THAT(run(job("node0", {"--multi-prog", programs})),
              Fails(1, "programs:1: there is no rank 1"));
  EXPECT_THAT(run(job("node0", {"echo", "a", ":", "echo", "b"})), Prints(Words{"a : echo b"}));
}

TEST_F(OverSsh, SkipsWhatALoginPrints) {
  const std::string chatty = cluster_->folder().write(
      "chatty", text("echo Welcome to the cluster; exec ssh -F {}/ssh_config \"$@\"",
                     cluster_->folder().path()));
  const Outcome outcome = run(job("node1", {"hostname"}, {{"GASPI_SSH", "sh " + chatty}}));
  EXPECT_THAT(outcome, Prints(Words{"node1"}));
  EXPECT_EQ(outcome.err, "Welcome to the cluster\n");
}

TEST_F(OverSsh, FansOutAsATree) {
  const Outcome outcome = run(
      job("node[1-3]", {"--fan-out", "2", "-p", "sh", "-c", "echo $(hostname) ${SSH_CLIENT%% *}"}));
  EXPECT_THAT(outcome, Prints(Words{"node1 10.77.0.1", "node2 10.77.0.1", "node3 10.77.0.3"}));
  EXPECT_THAT(outcome.err, HasSubstr("node3 answers"));
}

TEST_F(OverSsh, CarriesStdinAndOutputUnchanged) {
  Command command = job("node1\nnode2", {"--fan-out", "1", "cat"});
  command.input = binary_noise(3'000'000);
  EXPECT_TRUE(run(command).out == command.input);
  command = job("node1\nnode2", {"--fan-out", "1", "sh", "-c", "seq 400000"});
  EXPECT_EQ(std::ranges::count(run(command).out, '\n'), 800000);
}

TEST_F(OverSsh, NamesAHostThatCannotBeReachedAndStartsNothing) {
  const Outcome unknown = run(job("node1\nnowhere", {"echo", "started"}));
  EXPECT_THAT(unknown, Fails(1, "cannot start an agent on nowhere"));
  EXPECT_THAT(unknown.err, HasSubstr("Could not resolve"));
  EXPECT_EQ(unknown.out, "");
  cluster_->cut_off(2);
  EXPECT_THAT(run(job("node2", {"--start-timeout", "2", "true"})),
              Fails(1, "on node2: no answer within 2 s"));
  EXPECT_THAT(run(job("node2", {"--timeout", "0.5", "true"})), Fails(124, "no answer from node2"));
  EXPECT_TRUE(is_clean(0));
}

TEST_F(OverSsh, NamesWhatIsMissingOnAnotherHost) {
  cluster_->shell(0, "mkdir /run/only; cp /bin/true /run/only");
  EXPECT_THAT(run(job("node[0-1]", {"/run/only/true"})),
              Fails(127, "on node1: cannot run /run/only/true"));
  const std::string machines = cluster_->folder().write("m", "node[0-1]");
  Command elsewhere = gaspi_run({"-m", machines, "true"});
  elsewhere.directory = "/run/only";
  EXPECT_THAT(run(cluster_->on(0, elsewhere)), Fails(1, "on node1: cannot enter /run/only"));
}

TEST_F(OverSsh, LeavesNothingWhenTheLauncherIsKilled) {
  Process launcher(job("node[0-2]", Words{"--fan-out", "1"} + idle_));
  ASSERT_TRUE(has_printed(launcher, "ready", 3));
  ::kill(mark_.processes("gaspi_run\n").at(0), SIGKILL);
  for (int host = 0; host < 3; ++host) EXPECT_TRUE(is_clean(host)) << host;
}

TEST_F(OverSsh, LosesTheHostsBehindAnAgentThatIsKilled) {
  Process launcher(job("node[1-2]", Words{"--fan-out", "1"} + idle_));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  cluster_->shell(1, "kill -9 $(grep -lx gasket-agent /proc/[0-9]*/comm | cut -d/ -f3)");
  const Outcome outcome = launcher.finish();
  EXPECT_THAT(outcome, Fails(1, "lost host node1 with rank 0"));
  EXPECT_THAT(outcome, Fails(1, "lost host node2 with rank 1: it is reached through node1"));
  for (int host = 0; host < 3; ++host) EXPECT_TRUE(is_clean(host)) << host;
}

TEST_F(OverSsh, BothSidesNoticeACut) {
  Process launcher(job("node1:2", idle_, impatient_));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  cluster_->cut_off(1);
  EXPECT_THAT(launcher.finish(), Fails(1, "node1 with ranks 0, 1: it has been silent for 5 s"));
  EXPECT_TRUE(is_clean(0) && is_clean(1));
}

TEST_F(OverSsh, ASuspendedJobIsNotTakenForLost) {
  const std::string go = cluster_->folder().path() + "/go";
  // Not dash: while it waits in vfork for a child that is stopped, it does not stop itself.
  Process launcher(job(
      "node1", {"bash", "-c", "echo ready; until test -e $0; do sleep 0.1; done", go}, impatient_));
  ASSERT_TRUE(has_printed(launcher, "ready"));
  const pid_t id = mark_.processes("gaspi_run\n").at(0);
  ::kill(id, SIGTSTP);
  const auto is_stopped = [](pid_t process) {
    return launch::read_process_file(process, "status").contains("State:\tT");
  };
  ASSERT_TRUE(eventually([&] { return is_stopped(id) && is_stopped(mark_.rank(0)); }));
  cluster_->folder().write("go", "");
  std::this_thread::sleep_for(std::chrono::seconds(6));
  ::kill(id, SIGCONT);
  ::kill(launcher.id(), SIGCONT);  // nsenter stops when its child does
  EXPECT_THAT(launcher.finish(), Exits(0));
}

// Only on the cluster's hosts, which cannot see this machine's other jobs.
TEST_F(OverSsh, CleanupEndsThisUsersJobsAndNothingElse) {
  Process launcher(job("node[0-1]", idle_));
  const Process namesake(cluster_->on(1, {{"sh", "-c", "echo ready; exec sleep 1000"}}));
  const Process other_user(
      cluster_->on(1, {{"setpriv", "--reuid=65534", "sh", "-c", "echo ready; exec sleep 1000"},
                       {{"GASPI_LAUNCHER", "gasket-other:job"}}}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2) && has_printed(namesake, "ready") &&
              has_printed(other_user, "ready"));
  const std::string cleanup = installed("bin/gaspi_cleanup");
  const std::string machines = cluster_->folder().write("m", "node[0-1]");

  const Outcome listed = run(cluster_->on(0, {{cleanup, "-c", "-m", machines}}));
  EXPECT_THAT(listed.out,
              testing::AllOf(HasSubstr("node0 "), HasSubstr("node1 "), HasSubstr("sleep")));
  EXPECT_EQ(launcher.err(), "");
  EXPECT_THAT(run(cluster_->on(0, {{cleanup, "-m", machines}})), Exits(0));
  EXPECT_NE(launcher.finish().status, 0);
  EXPECT_THAT(mark_.leftovers(), IsEmpty());
  EXPECT_EQ(cluster_->shell(1, "grep -hx sleep /proc/[0-9]*/comm || :"), "sleep\nsleep\n");

  EXPECT_THAT(run(cluster_->on(0, {{cleanup, "-m", cluster_->folder().write("m", "nowhere")}})),
              Fails(1, "cannot clean nowhere"));
}

}  // namespace
}  // namespace gasket::test
