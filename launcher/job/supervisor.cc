#include "launcher/job/supervisor.h"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <numeric>

#include "launcher/agent/host_aliases.h"
#include "launcher/agent/subtree.h"
#include "launcher/io/child.h"
#include "launcher/io/heartbeats.h"
#include "launcher/io/signals.h"
#include "launcher/job/console.h"
#include "launcher/job/input_source.h"
#include "launcher/job/signal_merger.h"
#include "launcher/job/slurm_step.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

using std::chrono::milliseconds;

// When the job has failed, and nobody has asked it to save its state.
constexpr std::chrono::seconds kKillDelayAfterFailure(1);

// The time within which one signal reaches all the processes that its sender means. Slurm's goes
// from node to node.
milliseconds signal_window(const Plan& plan) {
  return milliseconds(plan.options.remote == Remote::srun ? 1000 : 250);
}

std::vector<int> signals_to_watch() {
  std::vector<int> signals(kJobSignals.begin(), kJobSignals.end());
  signals.insert(signals.end(), {SIGCHLD, SIGTSTP});
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler == SIG_IGN) std::erase(signals, SIGHUP);  // under nohup
  return signals;
}

void end_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  ::raise(signal);
  const sigset_t set = signal_set(std::array{signal});
  ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

// A job in the background must not take what is typed for the shell.
FileDescriptor open_job_input(bool wanted) {
  const pid_t foreground = ::tcgetpgrp(STDIN_FILENO);
  if (!wanted || (foreground > 0 && foreground != ::getpgrp())) return open_null_device();
  return FileDescriptor::duplicate(STDIN_FILENO);
}

class Supervisor {
 public:
  Supervisor(Plan plan, const Supervision& supervision)
      : plan_(std::move(plan)),
        supervision_(supervision),
        signals_(loop_, signals_to_watch(), [this](Signal signal) { on_signal(signal); }),
        merger_(loop_, signal_window(plan_), [this](int signal) { pass_on(signal); }),
        input_(open_job_input(supervision.passes_input)),
        input_source_(loop_, input_.get(),
                      [this](Bytes bytes) {
                        agents_->send({Kind::input, plan_.placement.host_of(0), std::move(bytes)});
                      }),
        console_(loop_, supervision.tag_output,
                 {[this](Rank rank, std::size_t bytes) { return_credit(rank, bytes); },
                  [this](int code) { on_output_failure(code); }}),
        roster_(loop_, plan_.placement, supervision.failures,
                {[this](const Frame& frame) { agents_->send(frame); },
                 [this](const std::string& message) { console_.say(message); },
                 [this](const std::string& cause) { fail(roster_.exit_status(), cause); }}) {}

  int run() {
    std::vector<HostIndex> hosts(plan_.placement.hosts().size());
    std::iota(hosts.begin(), hosts.end(), 0);
    awaited_.insert(hosts.begin(), hosts.end());
    plan_.options.inherited_input = input_.get();
    plan_.options.terminal_output = ::isatty(STDOUT_FILENO);
    plan_.options.prompts =
        supervision_.debugging || (plan_.options.terminal_output && ::isatty(input_.get()) != 0);
    const auto upward = [this](const Frame& frame) { receive(frame); };
    if (plan_.options.remote == Remote::srun) {
      agents_ = std::make_unique<SlurmStep>(loop_, plan_, upward);
    } else {
      agents_ = std::make_unique<Subtree>(loop_, plan_, hosts, upward);
    }
    if (supervision_.timeout) timeout_ = loop_.after(*supervision_.timeout, [this] { time_out(); });

    loop_.run_until([this] { return roster_.all_ended() || (stop_status_ && !started_); });
    input_source_.stop();
    timeout_ = {};
    hint_ = {};
    if (last_resort_) leave_after({});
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
        return fail(status, text("on {}: {}", host_name(frame.subject), as_text(reader.rest())));
      }
      case Kind::host_lost:
        if (started_) return roster_.lose_host(frame.subject, as_text(frame.payload));
        return fail(EXIT_FAILURE, text("cannot start an agent on {}: {}", host_name(frame.subject),
                                       as_text(frame.payload)));
      case Kind::remark:
        return console_.pass_on(as_text(frame.payload));
      case Kind::output: {
        const int stream = reader.get<int>();
        return console_.print(frame.subject, stream, as_text(reader.rest()));
      }
      case Kind::input_taken:
        input_source_.consume(reader.get<std::uint32_t>());
        if (reader.get<std::uint8_t>() != 0) input_source_.offer();
        return;
      case Kind::signalled: {
        const int signal = reader.get<int>();
        merger_.note(signal, reader.get<Recipient>(), frame.subject);
        return on_job_signal(signal, text("the job has received signal {} ({}) on {}", signal,
                                          ::strsignal(signal), host_name(frame.subject)));
      }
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

  // In large amounts, since srun takes each frame to every host.
  void return_credit(Rank rank, std::size_t bytes) {
    const HostIndex host = plan_.placement.host_of(rank);
    std::int64_t& owed = credit_owed_[host] += std::int64_t(bytes);
    if (owed < kOutputWindow / 4) return;
    agents_->send(Frame::of(Kind::credit, host, std::exchange(owed, 0)));
  }

  void on_output_failure(int code) {
    if (code == EPIPE) return fail(kStatusSignalBase + SIGPIPE, "");
    fail(EXIT_FAILURE, text("cannot write the job's output: {}", std::strerror(code)));
  }

  void on_signal(Signal signal) {
    if (signal.number == SIGCHLD) {
      for (pid_t child = 0; (child = ::waitpid(-1, nullptr, WNOHANG)) > 0;) {
        agents_->note_end(child);
      }
    } else if (signal.number == SIGTSTP) {
      suspend();
    } else if (signal.number == SIGINT && supervision_.debugging && started_) {
      agents_->send(Frame::of(Kind::interrupt, 0, signal.number));
    } else if (signal.number == SIGINT && is_second_interrupt(signal)) {
      kill_ranks_after({});
      leave_after({});
    } else {
      // Nobody else gets what a terminal sends.
      signal.from_kernel ? pass_on(signal.number)
                         : merger_.note(signal.number, Recipient::gaspi_run);
      on_job_signal(signal.number, "");
      if (ends_job(signal.number) && ending_signal_ == 0) note_ending_signal(signal.number);
    }
  }

  void suspend() {
    agents_->send({Kind::suspend});
    agents_->set_suspended(true);
    ::raise(SIGSTOP);
    agents_->set_suspended(false);
    agents_->send({Kind::resume});
  }

  // timeout(1) sends each signal twice, in a row.
  bool is_second_interrupt(Signal signal) {
    constexpr milliseconds kRepetitionTime(50);
    return ending_signal_ != 0 &&
           (signal.from_kernel || loop_.now() - ending_signal_time_ > kRepetitionTime);
  }

  void note_ending_signal(int signal) {
    ending_signal_ = signal;
    ending_signal_time_ = loop_.now();
    if (signal != SIGINT) return;
    hint_ = loop_.after(2 * signal_window(plan_) + std::chrono::seconds(1), [this] {
      console_.say(text("the ranks have {} s to end; Ctrl-C again kills them now",
                        supervision_.kill_delay.count()));
    });
  }

  // Whichever process of the job has received it.
  void on_job_signal(int signal, const std::string& cause) {
    if (!ends_job(signal)) return roster_.note_warning_signal();
    const milliseconds kill_delay = signal_window(plan_) + supervision_.kill_delay;
    stop(kStatusSignalBase + signal, cause, kill_delay);
    if (!last_resort_) leave_after(kill_delay);
  }

  void pass_on(int signal) {
    if (ends_job(signal) && !ending_signals_passed_.insert(signal).second) return;
    agents_->send(Frame::of(Kind::signal, 0, signal));
  }

  void time_out() {
    std::string cause = text("the job has reached its time limit of {} s",
                             std::chrono::duration<double>(*supervision_.timeout).count());
    Words silent;
    for (const HostIndex host : awaited_) silent.push_back(host_name(host));
    if (!silent.empty()) cause += ", with no answer from " + join(silent, ", ");
    if (stop(kStatusTimedOut, cause, supervision_.kill_delay)) pass_on(SIGTERM);
    if (!last_resort_) leave_after(supervision_.kill_delay);
  }

  void fail(int status, const std::string& cause) {
    if (stop(status, cause, kKillDelayAfterFailure)) pass_on(SIGTERM);
  }

  // False if the job is ending already.
  bool stop(int status, const std::string& cause, milliseconds kill_delay) {
    if (stop_status_) return false;
    stop_status_ = status;
    if (!cause.empty()) console_.say(cause);
    roster_.excuse_all();
    kill_ranks_after(kill_delay);
    return true;
  }

  void kill_ranks_after(milliseconds delay) { agents_->send(Frame::of(Kind::stop, 0, delay)); }

  // A reader that takes no output, or a process that cannot die, must not keep us. The agents
  // clean up by themselves.
  void leave_after(milliseconds kill_delay) {
    last_resort_ =
        loop_.after(kill_delay + plan_.options.failure_timeout, [this] { ::_exit(leave()); });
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
  SignalMerger merger_;
  FileDescriptor input_;
  InputSource input_source_;
  Console console_;
  Roster roster_;
  std::unique_ptr<Agents> agents_;
  std::map<HostIndex, std::int64_t> credit_owed_;
  std::set<HostIndex> awaited_;
  HostAliases aliases_;
  bool started_ = false;
  std::optional<int> stop_status_;
  int ending_signal_ = 0;
  Clock::time_point ending_signal_time_;
  std::set<int> ending_signals_passed_;
  Subscription hint_;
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
