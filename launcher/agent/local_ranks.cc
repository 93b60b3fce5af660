#include "launcher/agent/local_ranks.h"

#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "launcher/agent/agents.h"
#include "launcher/agent/host_aliases.h"
#include "launcher/io/child.h"
#include "launcher/io/signals.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

// After gaspi_proc_kill.
constexpr std::chrono::seconds kKillDelay(1);

// For gaspi_run to answer an agent's report of a signal.
constexpr std::chrono::seconds kAnswerTime(3);

}  // namespace

LocalRanks::LocalRanks(EventLoop& loop, const Plan& plan, HostIndex host,
                       std::function<void(const Frame&)> upward)
    : loop_(loop),
      plan_(plan),
      host_(host),
      upward_(std::move(upward)),
      ranks_(plan.placement.ranks_on(host)),
      places_(binding_places(plan.options.binding)),
      door_(loop, ranks_, upward_) {}

void LocalRanks::obey(const Frame& frame) {
  ByteReader reader(frame.payload);
  const auto subject = processes_.find(frame.subject);
  switch (frame.kind) {
    case Kind::start:
      local_ranks_ = local_ranks_on(host_, plan_.placement, frame.payload);
      return start_next();
    case Kind::gathered:
    case Kind::refusal:
    case Kind::death:
    case Kind::inquiry:
      return door_.deliver(frame);
    case Kind::kill:
      if (subject == processes_.end() || subject->second.kill_timer) return;
      subject->second.signal(SIGINT);
      return kill_after(subject->first, kKillDelay);
    case Kind::interrupt:
      if (subject != processes_.end()) subject->second.signal(reader.get<int>());
      return;
    case Kind::suspend:
      return signal_all(SIGSTOP);
    case Kind::resume:
      return signal_all(SIGCONT);
    case Kind::stop:
      return stop(reader.get<std::chrono::milliseconds>());
    case Kind::credit:
      if (frame.subject == host_) change_unwritten(-reader.get<std::int64_t>());
      return;
    case Kind::input:
      if (input_) input_->feed(frame.payload);
      return;
    default:
      return;
  }
}

// One rank for each turn of the loop, which meanwhile serves those that have started.
void LocalRanks::start_next() {
  if (started_ == ranks_.size()) return;
  try {
    start(ranks_[started_], local_ranks_[started_]);
    ++started_;
    starter_ = loop_.after({}, [this] { start_next(); });
  } catch (const SpawnError& error) {
    upward_(Frame::of(Kind::start_failed, host_, error.exit_status()).with(error.what()));
  } catch (const Error& error) {
    upward_(Frame::of(Kind::start_failed, host_, EXIT_FAILURE).with(error.what()));
  }
}

void LocalRanks::start(Rank rank, std::size_t local_rank) {
  Words settings = plan_.settings;
  settings.insert(
      settings.end(),
      {text("GASPI_RANK={}", rank), text("GASPI_NRANKS={}", plan_.placement.size()),
       text("GASPI_SOCKET={}", local_rank), text("{}={}", kAgentVariable, door_.address())});
  const auto before_exec = [&] {
    for (std::string& setting : settings) ::putenv(setting.data());
    ::setenv("PYTHONUNBUFFERED", "1", 0);  // as the library has stdio write each line at once
    if (plan_.limits) plan_.limits->apply();
    if (places_.empty()) return;
    const CpuMask& mask = places_[local_rank % places_.size()];
    ::sched_setaffinity(0, mask.size() * sizeof mask.front(),
                        reinterpret_cast<const cpu_set_t*>(mask.data()));
  };
  const FileDescriptor in = open_input(rank);
  Pipe out = plan_.options.terminal_output ? Pipe::open_terminal() : Pipe::open();
  Pipe err = Pipe::open();
  const pid_t id = spawn({.arguments = plan_.command_of(rank),
                          .standard_streams = {in.get(), out.write_end.get(), err.write_end.get()},
                          .before_exec = before_exec});

  Process& process = processes_[rank];
  process.group = id;
  const auto pump = [&](std::optional<LinePump>& slot, Pipe& pipe, int stream) {
    slot.emplace(
        loop_, std::move(pipe.read_end),
        [this, rank, stream](std::string_view lines) { send_output(rank, stream, lines); },
        rank == 0 && plan_.options.prompts);
    slot->set_paused(unwritten_ > kOutputWindow);
  };
  pump(process.out, out, STDOUT_FILENO);
  pump(process.err, err, STDERR_FILENO);
}

FileDescriptor LocalRanks::open_input(Rank rank) {
  if (rank != 0) return open_null_device();
  if (host_ == plan_.options.local_host) return FileDescriptor(plan_.options.inherited_input);
  return FileDescriptor::duplicate(input_.emplace(loop_, upward_).read_end());
}

void LocalRanks::send_output(Rank rank, int stream, std::string_view lines) {
  upward_(Frame::of(Kind::output, rank, stream).with(lines));
  change_unwritten(std::int64_t(lines.size()));
}

void LocalRanks::change_unwritten(std::int64_t change) {
  const bool was_paused = unwritten_ > kOutputWindow;
  unwritten_ += change;
  if (was_paused == (unwritten_ > kOutputWindow)) return;
  for (auto& [rank, process] : processes_) {
    process.out->set_paused(!was_paused);
    process.err->set_paused(!was_paused);
  }
}

void LocalRanks::drain_output() {
  for (auto& [rank, process] : processes_) {
    process.out->drain();
    process.err->drain();
  }
}

void LocalRanks::note_end(pid_t id, int wait_status) {
  for (auto& [rank, process] : processes_) {
    if (process.group == 0) continue;
    if (process.group == id && !process.wait_status) {
      process.wait_status = wait_status;
      await_wrapped_program(rank);
    } else if (process.wait_status && process.is_group_empty()) {
      report_end(rank);
    }
  }
}

// A signal for the job ends a wrapper script at once, while its program may be saving its state.
void LocalRanks::await_wrapped_program(Rank rank) {
  Process& process = processes_[rank];
  const int signal = WIFSIGNALED(*process.wait_status) ? WTERMSIG(*process.wait_status) : 0;
  if (!is_job_signal(signal) || process.is_group_empty()) return report_end(rank);
  process.answer_timer = loop_.after(kAnswerTime, [this, rank, signal] {
    if (!passed_on_.contains(signal)) report_end(rank);  // it was meant for the wrapper alone
  });
}

void LocalRanks::report_end(Rank rank) {
  Process& process = processes_[rank];
  if (process.kill_timer) process.signal(SIGKILL);
  process.group = 0;
  process.kill_timer = {};
  process.answer_timer = {};
  door_.close_seat(rank);
  process.out->drain();
  process.err->drain();
  if (rank == 0 && input_) input_->close();
  upward_(Frame::of(Kind::ended, rank, *process.wait_status));
}

void LocalRanks::pass_on(int signal, bool delivered_directly) {
  passed_on_.insert(signal);
  if (!delivered_directly) signal_all(signal);
}

void LocalRanks::stop(std::chrono::milliseconds kill_delay) {
  starter_ = {};
  for (const auto& [rank, process] : processes_) kill_after(rank, kill_delay);
  for (; started_ < ranks_.size(); ++started_) {
    upward_(Frame::of(Kind::ended, ranks_[started_], W_EXITCODE(0, SIGKILL)));
  }
}

void LocalRanks::kill_after(Rank rank, Clock::duration delay) {
  Process& process = processes_[rank];
  if (process.group == 0) return;
  process.kill_timer = loop_.after(delay, [this, rank, &process] {
    process.signal(SIGKILL);
    if (process.wait_status) return report_end(rank);
    ::kill(process.group, SIGKILL);  // the leader may have left it
  });
}

void LocalRanks::signal_all(int number) const {
  for (const auto& [rank, process] : processes_) process.signal(number);
}

void LocalRanks::Process::signal(int number) const {
  if (group != 0) ::kill(-group, number);
}

bool LocalRanks::Process::is_group_empty() const { return ::kill(-group, 0) != 0; }

}  // namespace gasket::launch
