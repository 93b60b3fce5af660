// Unchanged programs, and mixed mode, under Open MPI, MPICH and Slurm on two hosts.
#include <sys/stat.h>

#include "test/cluster/jobs.h"
#include "test/cluster/slurm_daemons.h"

namespace gasket::test {
namespace {

class OtherLauncher : public testing::Test {
 protected:
  void prepare(const Words& programs) {
    GASKET_SKIP_FOR(Cluster::obstacle());
    GASKET_SKIP_FOR(missing_program(programs));
    cluster_.emplace(2);
    ssh_ = cluster_->folder().write(
        "ssh", text("#!/bin/sh\nexec ssh -F {}/ssh_config \"$@\"", cluster_->folder().path()));
    ::chmod(ssh_.c_str(), 0700);
  }

  Outcome launch(const Words& command) const {
    return run(cluster_->on(0, {command, environment_}));
  }

  // `launcher` starts four ranks.
  void expect_plain_programs_run(const Words& launcher) const {
    const Outcome heat = launch(launcher + Words{runfile("examples/heat"), "64", "20"});
    EXPECT_THAT(heat, Exits(0));
    EXPECT_THAT(heat.out, HasSubstr("matches the serial run"));
    EXPECT_THAT(launch(launcher + Words{probe(), "twice"}), Prints(sums(4) + sums(4, 2)));
    EXPECT_THAT(launch(launcher + Words{probe(), "signal"}), Prints(sums(4)));
    EXPECT_THAT(launch(launcher + Words{probe(), "child", probe() + " sum"}),
                Prints(sums(4) + sums(1) + sums(1)));
  }

  void expect_mixed_mode_runs(const Words& launcher, const std::string& mpi) const {
    const std::string program = "test/cluster/mixed_" + mpi;
    if (::access(program.c_str(), X_OK) != 0) GTEST_SKIP() << mpi << "'s header is not installed";
    EXPECT_THAT(launch(launcher + Words{runfile(program)}), Prints(sums(4) + sums(4, 2)));
  }

  void expect_death_fails_the_job(const Words& launcher) const {
    const Outcome outcome = launch(launcher + Words{probe(), "crash"});
    EXPECT_TRUE(outcome.status != 0 && !outcome.timed_out) << outcome.describe();
  }

  // The others start once rank 1 has gone, which is when a launcher is least likely to notice.
  void expect_early_end_fails_the_job(const Words& launcher) const {
    const std::string script = R"(
        if [ "${PMI_RANK:-$PMIX_RANK}" = 1 ]; then touch "$1"; exit; fi
        until [ -e "$1" ]; do sleep 0.05; done
        sleep 0.3
        exec "$0" sum)";
    const ScratchFolder folder;
    const Outcome outcome =
        launch(launcher + Words{"sh", "-c", script, probe(), folder.path() + "/gone"});
    EXPECT_TRUE(outcome.status != 0 && !outcome.timed_out) << outcome.describe();

    // One that is only late, and has let go of the launcher's pipes, has not ended.
    const std::string late = R"(
        case ${PMI_RANK:-$PMIX_RANK} in 1|2) exec >/dev/null 2>&1; sleep 1.5; esac
        exec "$0" sum)";
    EXPECT_THAT(launch(launcher + Words{"sh", "-c", late, probe()}), Exits(0));
  }

  std::optional<Cluster> cluster_;
  std::string ssh_;
  Environment environment_;
};

class OpenMpi : public OtherLauncher {
 protected:
  void SetUp() override {
    prepare({"mpirun.openmpi"});
    environment_ = {{"OMPI_MCA_plm_rsh_agent", ssh_},
                    {"OMPI_MCA_pml", "ob1"},
                    {"OMPI_MCA_btl", "self,tcp"},
                    {"OMPI_MCA_mpi_yield_when_idle", "1"},
                    {"OMPI_MCA_orte_tmpdir_base", "/run"}};
  }

  const Words mpirun_ = split(
      "mpirun.openmpi --allow-run-as-root --host node0:2,node1:2 --map-by node --bind-to none -n 4",
      ' ');
};

TEST_F(OpenMpi, StartsPlainPrograms) { expect_plain_programs_run(mpirun_); }
TEST_F(OpenMpi, SharesItsRanksInMixedMode) { expect_mixed_mode_runs(mpirun_, "openmpi"); }
TEST_F(OpenMpi, WaitsForNoRankThatHasEnded) { expect_early_end_fails_the_job(mpirun_); }
TEST_F(OpenMpi, HearsOfADeath) { expect_death_fails_the_job(mpirun_); }

class Mpich : public OtherLauncher {
 protected:
  void SetUp() override {
    prepare({"mpiexec.mpich"});
    environment_ = {
        {"HYDRA_LAUNCHER_EXEC", ssh_}, {"UCX_TLS", "self,tcp"}, {"UCX_LOG_LEVEL", "fatal"}};
  }

  const Words mpiexec_ = split("mpiexec.mpich -launcher ssh -hosts node0,node1 -n 4", ' ');
};

TEST_F(Mpich, StartsPlainPrograms) { expect_plain_programs_run(mpiexec_); }
TEST_F(Mpich, SharesItsRanksInMixedMode) { expect_mixed_mode_runs(mpiexec_, "mpich"); }
TEST_F(Mpich, WaitsForNoRankThatHasEnded) { expect_early_end_fails_the_job(mpiexec_); }
TEST_F(Mpich, HearsOfADeath) { expect_death_fails_the_job(mpiexec_); }

TEST_F(Mpich, ARankOutsideTheJobIsRefused) {
  EXPECT_THAT(launch({"mpiexec.mpich", "-n", "1", "env", "PMI_RANK=1", probe(), "sum"}).err,
              HasSubstr("calls this process rank 1 of 1"));
}

TEST_F(Mpich, AWaitAfterARankHasLeftIsMentioned) {
  environment_["GASPI_FAILURE_TIMEOUT"] = "2";
  const Process job(cluster_->on(
      0, {{"mpiexec.mpich", "-n", "2", runfile("test/cluster/ending_probe"), "leave", "block"},
          environment_}));
  EXPECT_TRUE(eventually([&] { return job.err().contains("rank 1 has left"); }));
}

TEST_F(Mpich, ALateRankIsAwaitedAndMentioned) {
  environment_["GASPI_FAILURE_TIMEOUT"] = "2";
  const std::string go = cluster_->folder().path() + "/go";
  const std::string script =
      R"(until [ "$PMI_RANK" != 1 ] || [ -e "$1" ]; do sleep 0.1; done; exec "$0" sum)";
  Process job(cluster_->on(0, {mpiexec_ + Words{"sh", "-c", script, probe(), go}, environment_}));
  ASSERT_TRUE(eventually([&] { return job.err().contains("still waiting"); }));
  cluster_->folder().write("go", "");
  EXPECT_THAT(job.finish(), Prints(sums(4)));
}

class Slurm : public OtherLauncher {
 protected:
  void SetUp() override {
    prepare(SlurmDaemons::programs());
    if (!IsSkipped()) environment_ = daemons_.emplace(*cluster_).environment();
  }

  static Words srun(const std::string& protocol) {
    return {"srun", "-N2", "-n4", "--mpi=" + protocol};
  }

  std::optional<SlurmDaemons> daemons_;
};

TEST_F(Slurm, StartsProgramsDirectly) {
  expect_plain_programs_run(srun("pmix"));
  EXPECT_THAT(launch(srun("pmi2") + Words{probe(), "twice"}), Prints(sums(4) + sums(4, 2)));
  EXPECT_THAT(launch(srun("none") + Words{probe(), "sum"}), Fails(3, "use srun --mpi=pmix"));
}

TEST_F(Slurm, WaitsForNoRankThatHasEnded) {
  expect_early_end_fails_the_job(srun("pmix"));
  expect_early_end_fails_the_job(srun("pmi2"));
}

TEST_F(Slurm, GaspiRunStartsItsAgentsWithSrun) {
  const Words in_allocation = {"salloc", "--quiet", "-N2", "-n4", installed("bin/gaspi_run")};
  EXPECT_THAT(
      launch(in_allocation + Words{"sh", "-c", "echo $GASPI_RANK $(hostname) $SLURMD_NODENAME"}),
      Prints(Words{"0 node0 node0", "1 node0 node0", "2 node1 node1", "3 node1 node1"}));
  EXPECT_THAT(launch(in_allocation + Words{"--fan-out", "1", "-n", "3", probe(), "twice"}),
              Prints(sums(3) + sums(3, 2)));
  Command copy{in_allocation + Words{"cat"}, environment_};
  copy.input = binary_noise(300'000);
  EXPECT_TRUE(run(cluster_->on(0, copy)).out == copy.input);
}

}  // namespace
}  // namespace gasket::test
