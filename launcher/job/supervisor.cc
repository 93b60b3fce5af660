#include "launcher/job/supervisor.h"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <numeric>

#include "launcher/agent/host_aliases.h"
#include "launcher/agent/subtree.h"
#include "launcher/io/child.h"
#include "launcher/job/console.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

std::vector<int> signals_to_watch() {
  std::vector<int> signals = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP};
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) signals.push_back(SIGHUP);  // unless under nohup
  return signals;
}

void end_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  ::raise(signal);
  sigset_t set;
  ::sigemptyset(&set);
  ::sigaddset(&set, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

// A job in the background must not take what is typed for the shell.
FileDescriptor open_job_input() {
  const pid_t foreground = ::tcgetpgrp(STDIN_FILENO);
  if (foreground > 0 && foreground != ::getpgrp()) return open_null_device();
  return FileDescriptor::duplicate(STDIN_FILENO);
}

class Supervisor {
 public:
  Supervisor(Plan plan, const Supervision& supervision)
      : plan_(std::move(plan)),
        supervision_(supervision),
        signals_(loop_, signals_to_watch(), [this](int signal) { on_signal(signal); }),
        console_(loop_, supervision.tag_output,
                 {[this](Rank rank, std::size_t bytes) { return_credit(rank, bytes); },
                  [this](int code) { on_output_failure(code); }}),
        roster_(loop_, plan_.placement, supervision.failures,
                {[this](const Frame& frame) { agents_->send(frame); },
                 [this](const std::string& message) { console_.say(message); },
                 [this](const std::string& cause) { stop(roster_.exit_status(), cause); }}) {}

  int run() {
    std::vector<HostIndex> hosts(plan_.placement.hosts().size());
    std::iota(hosts.begin(), hosts.end(), 0);
    awaited_.insert(hosts.begin(), hosts.end());
    plan_.options.inherited_input = input_.get();
    plan_.options.terminal_output = ::isatty(STDOUT_FILENO);
    plan_.options.prompts =
        supervision_.debugging || (plan_.options.terminal_output && ::isatty(input_.get()) != 0);
    agents_.emplace(loop_, plan_, hosts, [this](const Frame& frame) { receive(frame); });
    if (supervision_.timeout) timeout_ = loop_.after(*supervision_.timeout, [this] { time_out(); });

    loop_.run_until([this] { return roster_.all_ended() || (stop_status_ && !started_); });
    readable_input_ = {};
    timeout_ = {};
    agents_->send({Kind::finish});
    loop_.run_until([this] { return agents_->empty() && console_.idle(); });
    return leave();
  }

 private:
  void receive(const Frame& frame) {
    ByteReader reader(frame.payload);
    switch (frame.kind) {
      case Kind::ready:
        aliases_.add(frame.subject, as_text(frame.payload));
        return on_ready(frame.subject);
      case Kind::start_failed: {
        const int status = reader.get<int>();
        return stop(status, text("on {}: {}", host_name(frame.subject), as_text(reader.rest())));
      }
      case Kind::host_lost:
        if (started_) return roster_.lose_host(frame.subject, as_text(frame.payload));
        return stop(EXIT_FAILURE, text("cannot start an agent on {}: {}", host_name(frame.subject),
                                       as_text(frame.payload)));
      case Kind::remark:
        return console_.pass_on(as_text(frame.payload));
      case Kind::output: {
        const int stream = reader.get<int>();
        return console_.print(frame.subject, stream, as_text(reader.rest()));
      }
      case Kind::input_taken:
        readable_input_ = loop_.when_readable(input_.get(), [this] { forward_input(); });
        return;
      default:
        return roster_.note(frame);
    }
  }

  // No rank starts before every host has answered.
  void on_ready(HostIndex host) {
    if (supervision_.report_hosts) console_.say(text("{} answers", host_name(host)));
    awaited_.erase(host);
    if (!awaited_.empty() || stop_status_) return;
    started_ = true;
    agents_->send(Frame{Kind::start}.with(aliases_.encoded()));
  }

  void forward_input() {
    Bytes chunk(65536);
    const ssize_t count = ::read(input_.get(), chunk.data(), chunk.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    chunk.resize(std::size_t(std::max<ssize_t>(count, 0)));
    readable_input_ = {};
    agents_->send({Kind::input, plan_.placement.host_of(0), std::move(chunk)});
  }

  void return_credit(Rank rank, std::size_t bytes) {
    agents_->send(Frame::of(Kind::credit, plan_.placement.host_of(rank), std::int64_t(bytes)));
  }

  void on_output_failure(int code) {
    if (code == EPIPE) return stop(kStatusSignalBase + SIGPIPE, "");
    stop(EXIT_FAILURE, text("cannot write the job's output: {}", std::strerror(code)));
  }

  void on_signal(int signal) {
    if (signal == SIGCHLD) {
      for (pid_t child = 0; (child = ::waitpid(-1, nullptr, WNOHANG)) > 0;) {
        agents_->note_end(child);
      }
    } else if (signal == SIGUSR1 || signal == SIGUSR2) {
      agents_->send(Frame::of(Kind::signal, 0, signal));
    } else if (signal == SIGINT && supervision_.debugging && started_) {
      agents_->send(Frame::of(Kind::interrupt, 0, signal));
    } else if (signal == SIGTSTP) {
      agents_->send({Kind::suspend});
      ::raise(SIGSTOP);
      agents_->send({Kind::resume});
    } else if (ending_signal_ == 0) {
      ending_signal_ = signal;
      stop(kStatusSignalBase + signal, "", signal);
      leave_soon();
    }
  }

  void time_out() {
    std::string cause = text("the job has reached its time limit of {} s",
                             std::chrono::duration<double>(*supervision_.timeout).count());
    Words silent;
    for (const HostIndex host : awaited_) silent.push_back(host_name(host));
    if (!silent.empty()) cause += ", with no answer from " + join(silent, ", ");
    stop(kStatusTimedOut, cause);
    leave_soon();
  }

  void stop(int status, const std::string& cause, int signal = SIGTERM) {
    if (stop_status_) return;
    stop_status_ = status;
    if (!cause.empty()) console_.say(cause);
    roster_.excuse_all();
    agents_->send(Frame::of(Kind::stop, 0, signal));
  }

  // A reader that takes no output, or a process that cannot die, must not keep us. The agents
  // clean up by themselves.
  void leave_soon() {
    last_resort_ = loop_.after(plan_.options.failure_timeout, [this] { ::_exit(leave()); });
  }

  int leave() const {
    if (ending_signal_ != 0 && ending_signal_ != SIGQUIT) end_by_signal(ending_signal_);
    return stop_status_.value_or(roster_.exit_status());
  }

  const std::string& host_name(HostIndex host) const { return plan_.placement.hosts().at(host); }

  Plan plan_;
  Supervision supervision_;
  EventLoop loop_;
  SignalWatch signals_;
  FileDescriptor input_ = open_job_input();
  Console console_;
  Roster roster_;
  std::optional<Subtree> agents_;
  std::set<HostIndex> awaited_;
  HostAliases aliases_;
  bool started_ = false;
  std::optional<int> stop_status_;
  int ending_signal_ = 0;
  Subscription readable_input_;
  Subscription timeout_;
  Subscription last_resort_;
};

}  // namespace

int supervise(Plan plan, Supervision supervision) {
  supervision.failures.host_silence = silence_limit(plan.options.failure_timeout);
  prepare_for_children();
  return Supervisor(std::move(plan), supervision).run();
}

}  // namespace gasket::launch
