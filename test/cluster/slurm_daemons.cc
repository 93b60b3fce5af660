#include "test/cluster/slurm_daemons.h"

#include <sys/stat.h>

namespace gasket::test {

SlurmDaemons::SlurmDaemons(const Cluster& cluster) {
  const ScratchFolder& folder = cluster.folder();
  const std::string key = folder.write("munge.key", read_file(folder.path() + "/key"));
  ::chmod(key.c_str(), 0600);
  environment_["GASPI_SSH"] = "false";
  environment_["SLURM_CONF"] = folder.write("slurm.conf", R"(
      ClusterName=test
      SlurmctldHost=node0
      StateSaveLocation=/run/state
      SlurmdSpoolDir=/run/spool
      TmpFS=/run
      ProctrackType=proctrack/linuxproc
      SelectType=select/cons_tres
      SelectTypeParameters=CR_CPU
      SchedulerParameters=batch_sched_delay=0
      SlurmdParameters=config_overrides
      MessageTimeout=60
      MailProg=/bin/true
      NodeName=node[0-1] CPUs=2
      PartitionName=all Nodes=ALL Default=YES State=UP
  )");
  for (int host = 0; host < 2; ++host) {
    cluster.shell(host, text("mkdir /run/munge; munged --force --key-file={} "
                             "--log-file=/run/munge/log --seed-file=/run/munge/seed",
                             key));
  }
  const auto await = [&](const Words& command, const std::string& answer) {
    if (eventually(
            [&] { return run(cluster.on(0, {command, environment_})).out.contains(answer); })) {
      return;
    }
    throw Error(Status::error,
                "Slurm does not start: " + daemons_.front().err() + daemons_.back().err());
  };
  for (const auto& [host, daemon] : {std::pair{0, "slurmctld"}, {0, "slurmd"}, {1, "slurmd"}}) {
    daemons_.emplace_back(cluster.on(host, {{text("/usr/sbin/{}", daemon), "-D"}, environment_}));
    await({"scontrol", "ping"}, "is UP");
  }
  await({"sinfo", "-ho", "%D %t"}, "2 idle\n");
}

}  // namespace gasket::test
