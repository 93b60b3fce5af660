// A fixture for jobs of gaspi_run on the hosts node0 and node1.
#pragma once

#include <filesystem>
#include <optional>

#include "launcher/io/child.h"
#include "test/cluster/jobs.h"

namespace gasket::test {

inline std::string ending_probe() { return runfile("test/cluster/ending_probe"); }
inline std::string signal_probe() { return runfile("test/cluster/signal_probe"); }

// What two ranks of signal_probe print when each gets these signals.
inline Words signal_reports(const std::vector<int>& signals) {
  Words lines = {"ready", "ready", "done", "done"};
  for (const int signal : signals) {
    for (int rank = 0; rank < 2; ++rank) lines.push_back(text("{} got {:02}", rank, signal));
  }
  return lines;
}

// As has_printed, for stderr.
inline bool has_said(const Process& process, const std::string& words) {
  return eventually([&] { return process.err().contains(words); });
}

class JobOnHosts : public testing::Test {
 protected:
  void SetUp() override {
    GASKET_SKIP_FOR(Cluster::obstacle());
    cluster_.emplace(2);
    go_ = cluster_->folder().path() + "/go";
  }

  // gaspi_run on node0, with `machines` as its machine file.
  Command job(const std::string& machines, const Words& arguments, Environment environment = {}) {
    const std::string file = cluster_->folder().write(text("m{}", ++files_), machines);
    environment.try_emplace("GASPI_TRANSPORT", "shm,ofi");
    return mark_.put_on(
        cluster_->on(0, gaspi_run(Words{"-m", file} + arguments, std::move(environment))));
  }

  // Makes the file `go_`, for which the ranks may wait.
  void go() const { cluster_->folder().write("go", ""); }

  // The processes of a host that have this name, or all but its sshd.
  std::vector<pid_t> processes_on(int host, const std::string& name = "") const {
    const auto namespace_of = [](const std::string& process) {
      std::error_code gone;
      return std::filesystem::read_symlink(process + "/ns/pid", gone);
    };
    const auto own =
        std::filesystem::read_symlink(cluster_->window_on(host) + "/ns/pid_for_children");
    std::vector<pid_t> found = launch::list_processes();
    std::erase_if(found, [&](pid_t process) {
      const std::string command(trim(launch::read_process_file(process, "comm")));
      return namespace_of(text("/proc/{}", process)) != own ||
             (name.empty() ? command == "sshd" : command != name);
    });
    return found;
  }

  std::vector<pid_t> all_processes() const {
    std::vector<pid_t> found = processes_on(0);
    std::ranges::copy(processes_on(1), std::back_inserter(found));
    return found;
  }

  static void send(int signal, const std::vector<pid_t>& processes) {
    ASSERT_THAT(processes, Not(IsEmpty()));
    for (const pid_t process : processes) ::kill(process, signal);
  }

  std::optional<Cluster> cluster_;
  std::string go_;
  JobMark mark_;

 private:
  int files_ = 0;
};

}  // namespace gasket::test
