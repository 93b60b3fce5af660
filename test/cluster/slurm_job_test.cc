// gaspi_run inside a Slurm job that is suspended, is signalled, or loses a node.
#include <thread>

#include "test/cluster/job_on_hosts.h"
#include "test/cluster/slurm_daemons.h"

namespace gasket::test {
namespace {

using namespace std::chrono_literals;

// Each test has a Slurm of its own, so its jobs are numbered from 1.
class SlurmJob : public JobOnHosts {
 protected:
  void SetUp() override {
    GASKET_SKIP_FOR(missing_program(SlurmDaemons::programs()));
    JobOnHosts::SetUp();
    if (IsSkipped()) return;
    environment_ = daemons_.emplace(*cluster_).environment();
    environment_["GASPI_TRANSPORT"] = "ofi";
    batch_output_ = cluster_->folder().write("output", "");
  }

  void slurm(const Words& command) const {
    ASSERT_THAT(run(cluster_->on(0, {command, environment_})), Exits(0));
  }

  // One rank on each node, from a gaspi_run that is no part of the job.
  Command interactive(const Words& arguments) const {
    const Words salloc = {"salloc", "--quiet", "-N2", "-n2", installed("bin/gaspi_run")};
    return mark_.put_on(cluster_->on(0, {salloc + arguments, environment_}));
  }

  // signal_probe, from a gaspi_run that is the batch script.
  void start_batch_job() const {
    slurm({"sbatch", "-N2", "-n2", "--output=" + batch_output_, "--error=" + batch_output_ + ".err",
           text("--wrap=exec {} {} {}", installed("bin/gaspi_run"), signal_probe(), go_)});
    ASSERT_TRUE(batch_job_has_printed("ready", 2));
  }

  testing::AssertionResult batch_job_has_printed(const std::string& word, int times) const {
    const auto has_word = [&](const std::string& line) { return line.contains(word); };
    if (eventually([&] { return std::ranges::count_if(batch_lines(), has_word) >= times; })) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << read_file(batch_output_) << read_file(batch_output_ + ".err");
  }

  Words batch_lines() const { return split(read_file(batch_output_), '\n'); }

  std::optional<SlurmDaemons> daemons_;
  Environment environment_;
  std::string batch_output_;
};

TEST_F(SlurmJob, HasAllItsAgentsInOneStep) {
  EXPECT_THAT(
      run(interactive({"sh", "-c", "echo $(hostname) $SLURM_STEP_ID $SLURM_STEP_NODELIST"})),
      Prints(Words{"node0 0 node[0-1]", "node1 0 node[0-1]"}));

  // Both nodes fill srun's one stream at once.
  const Outcome flood = run(interactive({"sh", "-c", "yes $(seq -s, 500) | head -n 2000"}));
  const Words lines = split(flood.out, '\n');
  ASSERT_EQ(lines.size(), 4000U) << flood.err;
  EXPECT_EQ(std::ranges::count(lines, lines.front()), 4000);
}

TEST_F(SlurmJob, OutlivesTheAgentOfOneNode) {
  Process launcher(interactive({"--tolerate-failures", ending_probe(), "stay", "notice", go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  send(SIGKILL, processes_on(1, "gasket-agent"));
  EXPECT_TRUE(has_printed(launcher, "noticed") && has_said(launcher, "lost host node1"));
  go();
  EXPECT_THAT(launcher.finish(), Exits(0));
  EXPECT_THAT(mark_.leftovers(), IsEmpty());
}

TEST_F(SlurmJob, EndsThoughANodeIsCutOff) {
  environment_["GASPI_FAILURE_TIMEOUT"] = "2";
  const std::string script =
      text("{} sh -c 'echo ready; test $GASPI_RANK = 0 || sleep 1000'; echo gave $?",
           installed("bin/gaspi_run"));
  const Process launcher(
      mark_.put_on(cluster_->on(0, {{"salloc", "-N2", "-n2", "sh", "-c", script}, environment_})));
  ASSERT_TRUE(has_printed(launcher, "ready", 2));
  cluster_->cut_off(1);
  EXPECT_TRUE(has_printed(launcher, "gave 1\n"));
  EXPECT_THAT(launcher.err(), HasSubstr("lost host node1 with rank 1: it has been silent"));
  EXPECT_TRUE(eventually([&] { return processes_on(1, "sleep").empty(); }));
}

// Slurm stops the batch job's gaspi_run with the rest, but not the one under salloc.
TEST_F(SlurmJob, OutlastsASuspension) {
  environment_["GASPI_FAILURE_TIMEOUT"] = "2";
  ASSERT_NO_FATAL_FAILURE(start_batch_job());
  Process launcher(interactive({signal_probe(), go_}));
  ASSERT_TRUE(has_printed(launcher, "ready", 2)) << launcher.err();
  slurm({"scontrol", "suspend", "1,2"});
  const auto is_stopped = [](pid_t process) {
    return launch::read_process_file(process, "status").contains("State:\tT");
  };
  ASSERT_TRUE(eventually(
      [&] { return std::ranges::count_if(processes_on(1, "gasket-agent"), is_stopped) == 2; }));
  std::this_thread::sleep_for(6s);
  slurm({"scontrol", "resume", "1,2"});
  go();
  EXPECT_THAT(launcher.finish(), Prints(signal_reports({})));
  EXPECT_TRUE(batch_job_has_printed("done", 2));
}

TEST_F(SlurmJob, PassesEachWarningSignalToEveryRankOnce) {
  ASSERT_NO_FATAL_FAILURE(start_batch_job());
  slurm({"scancel", "--signal=USR1", "1"});
  slurm({"scancel", "--signal=USR2", "--batch", "1"});
  slurm({"scancel", "--signal=URG", "--full", "1"});
  slurm({"scancel", "--signal=ALRM", "--full", "1"});
  slurm({"scancel", "--signal=XCPU", "1"});
  ASSERT_TRUE(batch_job_has_printed("got", 10));
  slurm({"scancel", "--signal=TERM", "1"});
  slurm({"scancel", "--signal=INT", "1"});
  ASSERT_TRUE(batch_job_has_printed("got", 14));
  std::this_thread::sleep_for(2s);
  go();
  ASSERT_TRUE(batch_job_has_printed("done", 2));
  EXPECT_THAT(batch_lines(), UnorderedElementsAreArray(signal_reports(
                                 {SIGUSR1, SIGUSR2, SIGURG, SIGALRM, SIGXCPU, SIGTERM, SIGINT})));
}

// As at its time limit: every process gets SIGTERM, srun included.
TEST_F(SlurmJob, HasTimeToSaveWhenItIsCancelled) {
  ASSERT_NO_FATAL_FAILURE(start_batch_job());
  slurm({"scancel", "1"});
  ASSERT_TRUE(batch_job_has_printed("got", 2));
  std::this_thread::sleep_for(2s);
  go();
  ASSERT_TRUE(batch_job_has_printed("done", 2));
  EXPECT_THAT(batch_lines(), UnorderedElementsAreArray(signal_reports({SIGTERM})));
}

}  // namespace
}  // namespace gasket::test
