#include "launcher/agent/local_ranks.h"

#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "launcher/agent/host_aliases.h"
#include "launcher/io/child.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

constexpr std::chrono::seconds kKillDelay(1);

// Beyond this the ranks wait for the reader, so that news of a death never queues behind much.
constexpr std::int64_t kOutputWindow = 512 << 10;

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
      return door_.deliver(frame);
    case Kind::kill:
      if (subject != processes_.end()) terminate(subject->second, SIGINT);
      return;
    case Kind::interrupt:
      if (subject != processes_.end()) subject->second.signal(reader.get<int>());
      return;
    case Kind::signal:
      return signal_all(reader.get<int>());
    case Kind::suspend:
      return signal_all(SIGSTOP);
    case Kind::resume:
      return signal_all(SIGCONT);
    case Kind::stop:
      return stop(reader.get<int>());
    case Kind::credit:
      if (frame.subject == host_) change_unwritten(-reader.get<std::int64_t>());
      return;
    case Kind::input:
      if (frame.subject == host_) feed_input(frame.payload);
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
  process.id = id;
  const auto pump = [&](std::optional<LinePump>& slot, Pipe& pipe, int stream) {
    slot.emplace(
        loop_, std::move(pipe.read_end),
        [this, rank, stream](std::string_view lines) { send_output(rank, stream, lines); },
        rank == 0 && plan_.options.prompts);
    slot->set_paused(unwritten_ > kOutputWindow);
  };
  pump(process.out, out, STDOUT_FILENO);
  pump(process.err, err, STDERR_FILENO);
  if (rank == 0 && input_) report_input_taken();
}

FileDescriptor LocalRanks::open_input(Rank rank) {
  if (rank != 0) return open_null_device();
  if (host_ == plan_.options.local_host) return FileDescriptor(plan_.options.inherited_input);
  Pipe pipe = Pipe::open();
  input_.emplace(loop_, std::move(pipe.write_end), [this] { report_input_taken(); });
  return std::move(pipe.read_end);
}

void LocalRanks::feed_input(const Bytes& bytes) {
  if (bytes.empty()) input_.reset();
  if (!input_) return;
  input_->push(std::make_shared<Bytes>(bytes));
  if (input_->empty()) report_input_taken();
}

void LocalRanks::report_input_taken() {
  if (input_ && !input_->broken()) upward_({Kind::input_taken});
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
  const auto found =
      std::ranges::find_if(processes_, [id](const auto& entry) { return entry.second.id == id; });
  if (found == processes_.end()) return;
  auto& [rank, process] = *found;
  // A wrapper that the first signal has ended may leave a program behind that ignores it.
  if (process.kill_timer) process.signal(SIGKILL);
  process.id = 0;
  door_.close_seat(rank);
  process.out->drain();
  process.err->drain();
  upward_(Frame::of(Kind::ended, rank, wait_status));
}

void LocalRanks::stop(int signal) {
  starter_ = {};
  for (auto& [rank, process] : processes_) terminate(process, signal);
  for (; started_ < ranks_.size(); ++started_) {
    upward_(Frame::of(Kind::ended, ranks_[started_], int(W_EXITCODE(0, signal))));
  }
}

void LocalRanks::terminate(Process& process, int signal) {
  if (process.kill_timer) return;
  process.signal(signal);
  process.kill_timer = loop_.after(kKillDelay, [&process] {
    process.signal(SIGKILL);
    if (process.id != 0) ::kill(process.id, SIGKILL);  // it may have changed its group
  });
}

void LocalRanks::signal_all(int number) const {
  for (const auto& [rank, process] : processes_) process.signal(number);
}

void LocalRanks::Process::signal(int number) const {
  if (id != 0) ::kill(-id, number);
}

}  // namespace gasket::launch
