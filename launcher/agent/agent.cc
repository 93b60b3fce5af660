#include "launcher/agent/agent.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "launcher/agent/host_aliases.h"
#include "launcher/agent/local_ranks.h"
#include "launcher/agent/subtree.h"
#include "launcher/io/child.h"

namespace gasket::launch {
namespace {

bool describes_user(std::string_view entry) {
  return entry.starts_with("HOME=") || entry.starts_with("USER=") || entry.starts_with("LOGNAME=");
}

class Agent {
 public:
  Agent()
      : signals_(loop_, {SIGCHLD, SIGTERM, SIGHUP}, [this](int signal) { on_signal(signal); }),
        parent_(loop_, FileDescriptor::duplicate(STDIN_FILENO),
                FileDescriptor::duplicate(STDOUT_FILENO),
                {[this](const Frame& frame) { obey(frame); },
                 [this](const std::string&) { abandoned_ = true; }}) {
    const ByteView greeting = std::as_bytes(std::span(kAgentGreeting));
    parent_.send(std::make_shared<Bytes>(greeting.begin(), greeting.end()));
  }

  void run() {
    loop_.run_until([this] { return abandoned_ || (finishing_ && (!below_ || below_->empty())); });
    kill_descendants();
    if (ranks_) ranks_->drain_output();
    loop_.run_until([this] { return abandoned_ || parent_.all_sent(); });
  }

 private:
  void obey(const Frame& frame) {
    if (frame.kind == Kind::plan) return prepare(frame);
    if (below_) below_->send(frame);
    if (ranks_) ranks_->obey(frame);
    if (frame.kind == Kind::finish) finishing_ = true;
    if (frame.kind == Kind::suspend) parent_.ignore_silence();
    if (frame.kind == Kind::resume) watch_parent();
  }

  void prepare(const Frame& frame) {
    host_ = frame.subject;
    ByteReader reader(frame.payload);
    std::vector<HostIndex> hosts_below(reader.get<std::uint32_t>());
    for (HostIndex& host : hosts_below) host = reader.get<HostIndex>();
    plan_ = Plan::decode(reader);
    const auto upward = [this](const Frame& report) { parent_.send(report); };
    try {
      enter_job_environment();
      ranks_.emplace(loop_, plan_, host_, upward);
      below_.emplace(loop_, plan_, hosts_below, upward);
      upward(Frame{Kind::ready, host_}.with(machine_identity()));
    } catch (const Error& error) {
      upward(Frame::of(Kind::start_failed, host_, EXIT_FAILURE).with(error.what()));
    }
    watch_parent(plan_.options.start_timeout);  // it may be busy starting other agents
  }

  bool is_local() const { return host_ == plan_.options.local_host; }

  void enter_job_environment() {
    if (is_local()) {
      ::fcntl(plan_.options.inherited_input, F_SETFD, FD_CLOEXEC);
      return;
    }
    const bool as_other_user = !plan_.placement.user_on(host_).empty();
    for (std::string& entry : plan_.environment) {
      if (!as_other_user || !describes_user(entry)) ::putenv(entry.data());
    }
    checked(::chdir(plan_.directory.c_str()), "cannot enter " + plan_.directory);
  }

  // A host that is cut off ends its own ranks, since nobody else can.
  void watch_parent(std::chrono::seconds head_start = {}) {
    if (!is_local()) parent_.watch_silence(plan_.options.failure_timeout, head_start);
  }

  void on_signal(int signal) {
    if (signal != SIGCHLD) abandoned_ = true;
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ranks_) ranks_->note_end(child, status);
      if (below_) below_->note_end(child);
    }
  }

  EventLoop loop_;
  SignalWatch signals_;
  Link parent_;
  Plan plan_;
  HostIndex host_ = 0;
  std::optional<LocalRanks> ranks_;
  std::optional<Subtree> below_;
  bool finishing_ = false;
  bool abandoned_ = false;
};

int serve_as_agent(pid_t keeper) {
  ::prctl(PR_SET_NAME, "gasket-agent");
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != keeper) return EXIT_FAILURE;
  ::setpgid(0, 0);
  adopt_orphans();
  Agent agent;
  try {
    agent.run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gaspi_run: %s\n", error.what());
    kill_descendants();
    return EXIT_FAILURE;
  }
}

}  // namespace

// Two processes, so that whichever is killed, the other ends the ranks and all that they started.
// The keeper holds the connection open until it has, and gaspi_run returns no sooner.
int run_agent() {
  prepare_for_children();
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  ::prctl(PR_SET_NAME, "gasket-keeper");
  adopt_orphans();
  const pid_t keeper = ::getpid();
  const pid_t agent = checked(::fork(), "cannot start the agent");
  if (agent == 0) return serve_as_agent(keeper);
  int status = 0;
  ::waitpid(agent, &status, 0);
  kill_descendants();
  return shell_status(status);
}

}  // namespace gasket::launch
