#include <sys/syscall.h>
#include <sys/wait.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>

#include "launcher/hosts.h"
#include "launcher/io/child.h"
#include "launcher/io/send_queue.h"
#include "launcher/job/request.h"
#include "launcher/machine_file.h"
#include "launcher/ssh.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/bootstrap/frame.h"
#include "tools/command/command.h"

namespace gasket::launch {
namespace {

// Whatever a rank starts inherits the variable by which the rank finds its agent.
bool belongs_to_another_job(pid_t process) {
  if (!read_process_file(process, "status").contains(text("\nUid:\t{}\t", ::getuid()))) {
    return false;
  }
  const std::string prefix = text("{}=", kAgentVariable);
  return std::ranges::any_of(
      split(read_process_file(process, "environ"), '\0'), [&](const std::string& entry) {
        return entry.starts_with(prefix) && entry != prefix + variable(kAgentVariable);
      });
}

void clean_this_host(bool list_only) {
  std::set<pid_t> seen;
  // Again until nothing is new, for a process may fork before it is killed.
  for (bool found = true; std::exchange(found, false);) {
    for (const pid_t process : list_processes()) {
      // Opened before the check, so that the signal cannot reach a successor with the same id.
      const FileDescriptor handle(::open(text("/proc/{}", process).c_str(), O_RDONLY | O_CLOEXEC));
      if (!belongs_to_another_job(process) || !seen.insert(process).second) continue;
      const std::string command = join(split(read_process_file(process, "cmdline"), '\0'), " ");
      std::puts(text("{} {} {:?}", host_name(), process, command).c_str());
      std::fflush(stdout);
      if (list_only) continue;
      found = true;
      if (::syscall(SYS_pidfd_send_signal, handle.get(), SIGKILL, nullptr, 0) != 0 &&
          errno != ESRCH && errno != EBADF) {
        throw_system_error(text("cannot end process {}", process));
      }
    }
  }
}

// Runs this command on other hosts, some at a time.
class RemoteCleanup {
 public:
  RemoteCleanup(Words hosts, bool list_only)
      : waiting_(std::move(hosts)), flag_(list_only ? "--check" : "") {}

  bool run() {
    start_more();
    loop_.run_until([this] { return running_.empty(); });
    return all_reached_;
  }

 private:
  struct Visit {
    std::string host;
    Subscription timer;
    std::optional<SendQueue> input;
  };

  void start_more() {
    const Request defaults;
    for (; !waiting_.empty() && running_.size() < defaults.fan_out; waiting_.pop_back()) {
      const SshCall call(configured_ssh_command(), waiting_.back(), program_, flag_);
      Pipe input = Pipe::open();
      const pid_t ssh =
          spawn({call.arguments, {input.read_end.get(), STDOUT_FILENO, STDERR_FILENO}});
      Visit& visit = running_[ssh];
      visit.host = waiting_.back();
      visit.timer = loop_.after(defaults.start_timeout, [ssh] { ::kill(-ssh, SIGKILL); });
      visit.input.emplace(loop_, std::move(input.write_end));
      visit.input->push(std::make_shared<Bytes>(call.preamble));
    }
  }

  void reap() {
    int status = 0;
    for (pid_t ssh = 0; (ssh = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto visit = running_.extract(ssh);
      if (!visit || status == 0) continue;
      all_reached_ = false;
      std::fprintf(stderr, "gaspi_cleanup: cannot clean %s: %s\n", visit.mapped().host.c_str(),
                   visit.mapped().timer ? ("ssh " + describe_end(status)).c_str() : "no answer");
    }
    start_more();
  }

  EventLoop loop_;
  SignalWatch children_{loop_, {SIGCHLD}, [this](Signal) { reap(); }};
  std::string program_ = std::filesystem::canonical("/proc/self/exe");
  Words waiting_;
  std::string flag_;
  std::map<pid_t, Visit> running_;
  bool all_reached_ = true;
};

int run_cleanup(int count, char** words) {
  std::string machine_file;
  bool list_only = false;
  CLI::App app(
      "Ends the jobs that this user has started with gaspi_run, and lists their processes.",
      "gaspi_cleanup");
  app.add_option("-m,--machinefile", machine_file, "The hosts to clean, instead of this one")
      ->type_name("FILE");
  app.add_flag("-c,--check", list_only, "Only list the processes");
  if (const auto status = parse_options(app, count, words)) return *status;
  prepare_for_children();
  if (machine_file.empty()) {
    clean_this_host(list_only);
    return EXIT_SUCCESS;
  }
  const Hosts hosts = find_local_host(read_machine_file(machine_file));
  if (hosts.local) clean_this_host(list_only);
  Words others;
  for (std::size_t host = 0; host < hosts.placement.hosts().size(); ++host) {
    if (host != hosts.local) others.push_back(hosts.placement.ssh_destination(HostIndex(host)));
  }
  return RemoteCleanup(std::move(others), list_only).run() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace gasket::launch

int main(int count, char** words) {
  return gasket::run_command("gaspi_cleanup", gasket::launch::run_cleanup, count, words);
}
