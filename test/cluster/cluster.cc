#include "test/cluster/cluster.h"

#include <unistd.h>

#include <filesystem>

#include "runtime/base/text.h"

namespace gasket::test {
namespace {

// Bazel's PATH lacks the administrator's programs.
constexpr const char* kSystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

std::string run_or_throw(Command command) {
  command.environment["PATH"] = kSystemPath;
  const Outcome outcome = run(command);
  if (outcome.status != 0) {
    throw Error(Status::error, text("{}: {}", join(command.arguments, " "), outcome.describe()));
  }
  return outcome.out;
}

Command in_new_namespaces(const std::string& script) {
  return {.arguments = {"setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--uts", "--pid",
                        "--mount-proc", "--fork", "--kill-child", "sh", "-ec", script},
          .environment = {{"PATH", kSystemPath}}};
}

void await_report(const Process& process, const std::string& report) {
  if (!eventually([&] { return process.err().contains(report); })) {
    throw Error(Status::error, "a host of the cluster does not start: " + process.err());
  }
}

}  // namespace

std::string missing_program(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    bool found = false;
    for (const std::string& folder : split(kSystemPath, ':')) {
      found = found || std::filesystem::exists(text("{}/{}", folder, name));
    }
    if (!found) return name + " is not installed";
  }
  return "";
}

std::string Cluster::obstacle() {
  if (::geteuid() != 0 || run(in_new_namespaces("true")).status != 0) {
    return "needs root: hosts are made of namespaces";
  }
  return missing_program({"ip", "nft", "ssh", "sshd"});
}

Cluster::Cluster(int hosts, Wiring wiring)
    : switch_(in_new_namespaces("for n in 0 1; do ip link add br$n up type bridge; done; "
                                "echo switching >&2; exec sleep infinity")) {
  write_configuration(hosts);
  await_report(switch_, "switching");
  for (int host = 0; host < hosts; ++host) start_host(host, wiring);
}

std::string Cluster::name(int host) { return text("node{}", host); }
std::string Cluster::address(int host) { return text("10.77.0.{}", host + 1); }

void Cluster::write_configuration(int hosts) const {
  const std::string& folder = folder_.path();
  // One key serves as every host's and as the user's. The sanitizers' options travel with a login,
  // so that they watch a rank on any host.
  run_or_throw({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder + "/key"}});
  folder_.write("known_hosts", "* " + read_file(folder + "/key.pub"));
  folder_.write(
      "ssh_config",
      text("IdentityFile {0}/key\nIdentitiesOnly yes\nUserKnownHostsFile {0}/known_hosts\n"
           "BatchMode yes\nKexAlgorithms curve25519-sha256\nSendEnv *SAN_OPTIONS\n",
           folder));
  folder_.write("sshd_config",
                text("HostKey {0}/key\nAuthorizedKeysFile {0}/key.pub\nSetEnv HOME={0}\n"
                     "PasswordAuthentication no\nPermitUserRC no\nStrictModes no\nPidFile none\n"
                     "MaxStartups 200\nAcceptEnv *SAN_OPTIONS\n",
                     folder));
  std::string names = "127.0.0.1 localhost\n";
  for (int host = 0; host < hosts; ++host) {
    names += text("{0} {1} {1}.cluster.test alias{2}\n", address(host), name(host), host);
  }
  folder_.write("hosts", names);
}

void Cluster::start_host(int host, Wiring wiring) {
  std::string script = text(
      "hostname {0}; mount --bind {1}/hosts /etc/hosts; mount -t tmpfs none /dev/shm; "
      "mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd; ip link set lo up; ",
      name(host), folder_.path());
  if (wiring == Wiring::several_networks) {
    script += text(
        "for name in docker0 dead0; do ip link add $name up type veth peer name to_$name; "
        "ip link set to_$name up; done; ip address add 172.17.0.1/16 dev docker0; "
        "ip address add 10.66.0.{}/24 dev dead0; ",
        host + 1);
  }
  if (wiring == Wiring::many_bridges) {
    script += text(
        "for n in $(seq 40); do echo link add br$n up type bridge; "
        "echo address add 172.20.$n.{}/24 dev br$n; done | ip -batch -; ",
        host + 1);
  }
  script += text("exec \"$(command -v sshd)\" -D -e -f {}/sshd_config", folder_.path());
  const Process& process = hosts_.emplace_back(in_new_namespaces(script));
  await_report(process, "Server listening");

  for (int network = 0; network < (wiring == Wiring::several_networks ? 2 : 1); ++network) {
    run_or_throw({{"sh", "-ec",
                   text("nsenter --net --target {0} ip link add port{2}_{3} up master br{3} "
                        "type veth peer name eth{3} netns {1}; nsenter --net --target {1} sh -ec "
                        "'ip address add 10.{4}.0.{2}/24 dev eth{3}; ip link set eth{3} up'",
                        switch_.id(), process.id(), host + 1, network, 77 + network)}});
  }
}

std::string Cluster::machine_file(int ranks_per_host) const {
  return folder_.write(text("machines_{}", ranks_per_host),
                       text("node[0-{}]:{}\n", size() - 1, ranks_per_host));
}

Command Cluster::on(int host, Command command) const {
  const pid_t id = holder(host).id();
  const std::string directory =
      command.directory.empty() ? std::filesystem::current_path().string() : command.directory;
  command.arguments.insert(
      command.arguments.begin(),
      {"nsenter", text("--target={}", id), "--net", "--uts", "--mount",
       text("--pid=/proc/{}/ns/pid_for_children", id), "env", "--chdir=" + directory});
  command.directory.clear();
  command.environment.try_emplace("GASPI_SSH", text("ssh -F {}/ssh_config", folder_.path()));
  return command;
}

std::string Cluster::shell(int host, const std::string& script) const {
  return run_or_throw(on(host, {{"sh", "-ec", script}}));
}

void Cluster::set_login_shell(int host, const std::string& shell_name) const {
  shell(host, text(R"sh(sed "/^root:/s,[^:]*$,$(command -v {})," /etc/passwd >/run/passwd; )sh"
                   "mount --bind /run/passwd /etc/passwd",
                   shell_name));
}

void Cluster::add_user(int host, const std::string& user) const {
  // sshd reads the keys as that user.
  std::filesystem::permissions(folder_.path(), std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  shell(host, text("{{ cat /etc/passwd; echo '{0}:*:4242:4242::/:/bin/sh'; }} >/run/{0}; "
                   "mount --bind /run/{0} /etc/passwd",
                   user));
}

void Cluster::cut_off(int host) const {
  shell(host,
        "nft 'table inet cut { chain in { type filter hook input priority 0; iif != lo drop; }; "
        "chain out { type filter hook output priority 0; oif != lo drop; }; }'");
}

void Cluster::reconnect(int host) const { shell(host, "nft flush ruleset"); }

std::string Cluster::window_on(int host) const { return text("/proc/{}", holder(host).id()); }

const Process& Cluster::holder(int host) const { return *std::next(hosts_.begin(), host); }

}  // namespace gasket::test
