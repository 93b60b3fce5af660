// Several hosts on one machine, for tests. Needs root.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {

// The hosts node0, node1, ... each have their own network, host name, processes, /run and /dev/shm,
// and run OpenSSH. They share all other files. Host N has 10.77.0.N+1 on eth0, which leads to a
// bridge in yet another namespace, so no packet can leave the cluster. All that runs on the hosts
// ends with this object, or with this process. nodeN.cluster.test and aliasN are names too.
class Cluster {
 public:
  enum class Wiring {
    one_network,
    // Before eth0 come docker0, with the same address on every host, and dead0, which leads
    // nowhere. After it comes eth1, a second working network with 10.78.0.N+1.
    several_networks,
    // Before eth0 come 40 container bridges, each in a subnet that all hosts have, and which leads
    // nowhere.
    many_bridges,
  };

  // Why there can be no cluster here, for GTEST_SKIP; empty if there can.
  static std::string obstacle();

  explicit Cluster(int hosts, Wiring wiring = Wiring::one_network);

  static std::string name(int host);
  static std::string address(int host);

  // Returns the path of a file that puts so many adjacent ranks on each host.
  std::string machine_file(int ranks_per_host) const;

  // `command`, to be run on `host`, with GASPI_SSH set so that gaspi_run reaches the others.
  Command on(int host, Command command) const;

  // Runs a shell script there and returns its stdout. Throws if it fails.
  std::string shell(int host, const std::string& script) const;

  // From now on, logins on the host get this shell.
  void set_login_shell(int host, const std::string& shell_name) const;

  // An account without privileges, which takes the same key.
  void add_user(int host, const std::string& user) const;

  // Drops all of the host's packets, silently, or ends that.
  void cut_off(int host) const;
  void reconnect(int host) const;

  // The folder in /proc of a process that has the host's network and mounts.
  std::string window_on(int host) const;

  int size() const { return int(hosts_.size()); }
  const ScratchFolder& folder() const { return folder_; }

 private:
  void write_configuration(int hosts) const;
  void start_host(int host, Wiring wiring);
  const Process& holder(int host) const;

  ScratchFolder folder_;
  Process switch_;
  std::list<Process> hosts_;
};

// "NAME is not installed" for the first of the programs that is not, else empty.
std::string missing_program(const std::vector<std::string>& names);

}  // namespace gasket::test
