#include "launcher/agent/agent.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "launcher/agent/host_aliases.h"
#include "launcher/agent/host_signals.h"
#include "launcher/agent/local_ranks.h"
#include "launcher/agent/step_output.h"
#include "launcher/agent/subtree.h"
#include "launcher/io/child.h"
#include "launcher/io/signals.h"
#include "runtime/base/system.h"

namespace gasket::launch {
namespace {

bool describes_user(std::string_view entry) {
  return entry.starts_with("HOME=") || entry.starts_with("USER=") || entry.starts_with("LOGNAME=");
}

class Agent {
 public:
  // `step_node` is empty unless this is a task of a Slurm step.
  Agent(FileDescriptor from_keeper, std::string step_node)
      : step_node_(std::move(step_node)),
        signals_(loop_, std::move(from_keeper),
                 {[this](int signal, Recipient recipient) { on_signal(signal, recipient); },
                  [this] { abandoned_ = true; }}),
        parent_(loop_, FileDescriptor::duplicate(STDIN_FILENO),
                FileDescriptor::duplicate(STDOUT_FILENO),
                {[this](const Frame& frame) { obey(frame); },
                 [this](const std::string&) { abandoned_ = true; }}) {
    if (!step_node_.empty()) {
      parent_.encode_with([this](ByteView bytes) { return encode_step_output(step_node_, bytes); });
    }
    const ByteView greeting = std::as_bytes(std::span(kAgentGreeting));
    parent_.send(std::make_shared<Bytes>(greeting.begin(), greeting.end()));
  }

  void run() {
    loop_.run_until([this] { return abandoned_ || (finishing_ && (!below_ || below_->empty())); });
    signals_.end_witness();
    kill_descendants();
    if (ranks_) ranks_->drain_output();
    loop_.run_until([this] { return abandoned_ || parent_.all_sent(); });
  }

 private:
  void obey(const Frame& frame) {
    if (frame.kind == Kind::plan) return prepare(frame);
    if (below_) below_->send(frame);
    if (frame.kind == Kind::finish) finishing_ = true;
    if (frame.kind == Kind::host_lost && frame.subject == host_) abandoned_ = true;
    if (!ranks_) return;
    if (frame.kind != Kind::signal) return ranks_->obey(frame);
    const int signal = ByteReader(frame.payload).get<int>();
    ranks_->pass_on(signal, signals_.take_direct_delivery(signal));
  }

  void prepare(const Frame& frame) {
    ByteReader reader(frame.payload);
    std::vector<HostIndex> hosts_below(reader.get<std::uint32_t>());
    for (HostIndex& host : hosts_below) host = reader.get<HostIndex>();
    plan_ = Plan::decode(reader);
    host_ = step_node_.empty() ? frame.subject : find_step_node();
    const auto upward = [this](const Frame& report) { parent_.send(report); };
    try {
      enter_job_environment();
      ranks_.emplace(loop_, plan_, host_, upward);
      below_.emplace(loop_, plan_, hosts_below, upward);
      upward(Frame{Kind::ready, host_}.with(machine_identity()));
    } catch (const Error& error) {
      upward(Frame::of(Kind::start_failed, host_, EXIT_FAILURE).with(error.what()));
    }
    // A host that is cut off ends its own ranks, since nobody else can. At first the parent may be
    // busy starting other agents.
    if (is_local()) return;
    parent_.exchange_heartbeats(plan_.options.failure_timeout, plan_.options.start_timeout);
  }

  HostIndex find_step_node() const {
    const Words& hosts = plan_.placement.hosts();
    const auto found = std::ranges::find(hosts, step_node_);
    if (found == hosts.end()) throw Error(Status::error, step_node_ + " is no host of this job");
    return HostIndex(found - hosts.begin());
  }

  bool is_local() const { return host_ == plan_.options.local_host; }

  void enter_job_environment() {
    if (is_local()) {
      ::fcntl(plan_.options.inherited_input, F_SETFD, FD_CLOEXEC);
      return;
    }
    set_job_signal_action(SIG_DFL);  // a remote shell may pass on that it ignores them
    const bool as_other_user = !plan_.placement.user_on(host_).empty();
    for (std::string& entry : plan_.environment) {
      if (!as_other_user || !describes_user(entry)) ::putenv(entry.data());
    }
    checked(::chdir(plan_.directory.c_str()), "cannot enter " + plan_.directory);
  }

  void on_signal(int signal, Recipient recipient) {
    if (signal == SIGCHLD) return reap();
    if (is_job_signal(signal)) {
      if (ranks_) return parent_.send(Frame::of(Kind::signalled, host_, signal, recipient));
      abandoned_ = abandoned_ || ends_job(signal);
      return;
    }
    // Slurm sends SIGTSTP before it stops a step. A gaspi_run under salloc keeps running.
    parent_.set_suspended(signal == SIGTSTP);
    if (below_) below_->set_suspended(signal == SIGTSTP);
  }

  void reap() {
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ranks_) ranks_->note_end(child, status);
      if (below_) below_->note_end(child);
    }
  }

  std::string step_node_;
  EventLoop loop_;
  HostSignals signals_;
  Link parent_;
  Plan plan_;
  HostIndex host_ = Plan::kNoHost;
  std::optional<LocalRanks> ranks_;
  std::optional<Subtree> below_;
  bool finishing_ = false;
  bool abandoned_ = false;
};

int serve_as_agent(FileDescriptor from_keeper, const std::string& step_node) {
  ::prctl(PR_SET_NAME, "gasket-agent");
  ::setpgid(0, 0);
  adopt_orphans();
  Agent agent(std::move(from_keeper), step_node);
  try {
    agent.run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gaspi_run: %s\n", error.what());
    kill_descendants();
    return EXIT_FAILURE;
  }
}

// At a task's end Slurm cuts the rest of its output anywhere, not only between lines. So the task
// lasts until gaspi_run has read that, and closes its input.
void sign_off_from_step(const std::string& node) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::fcntl(stream, F_SETFL, 0);
  const Bytes last_line = encode_step_output(node, {});
  if (::write(STDOUT_FILENO, last_line.data(), last_line.size()) < 0) return;
  std::array<char, 4096> ignored;
  while (::read(STDIN_FILENO, ignored.data(), ignored.size()) > 0) {
  }
}

}  // namespace

// Two processes, so that whichever is killed, the other ends the ranks and all that they started.
// The keeper holds the connection open until it has, and gaspi_run returns no sooner.
int run_agent(bool is_step_task) {
  const std::string step_node = is_step_task ? variable("SLURMD_NODENAME") : "";
  prepare_for_children();
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  ::prctl(PR_SET_NAME, "gasket-keeper");
  adopt_orphans();
  Pipe signals = Pipe::open();
  const pid_t agent = checked(::fork(), "cannot start the agent");
  if (agent == 0) {
    signals.write_end = {};
    return serve_as_agent(std::move(signals.read_end), step_node);
  }
  const int status = report_signals(signals.write_end, agent);
  kill_descendants();
  if (is_step_task) sign_off_from_step(step_node);
  return shell_status(status);
}

}  // namespace gasket::launch
