#include "launcher/agent/host_signals.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>

#include "launcher/io/child.h"
#include "launcher/io/signals.h"

namespace gasket::launch {
namespace {

// Longer than gaspi_run takes to answer an agent's report.
constexpr std::chrono::seconds kDeliveryLifetime(5);

std::vector<int> signals_of_interest() {
  std::vector<int> signals(kJobSignals.begin(), kJobSignals.end());
  signals.insert(signals.end(), {SIGCHLD, SIGTSTP, SIGCONT});
  return signals;
}

// On the command line too, or `pkill -f gaspi_run` would find it.
void rename_process(const std::string& name) {
  ::prctl(PR_SET_NAME, name.c_str());
  const std::size_t size = read_process_file(::getpid(), "cmdline").size();
  std::memset(program_invocation_name, 0, size);
  if (size > name.size()) name.copy(program_invocation_name, name.size());
}

// False at the end of the pipe.
bool read_reports(const FileDescriptor& pipe, const std::function<void(int)>& take) {
  std::uint8_t signal = 0;
  ssize_t count = 0;
  while ((count = ::read(pipe.get(), &signal, 1)) > 0) take(signal);
  return count != 0;
}

}  // namespace

int report_signals(const FileDescriptor& pipe, pid_t child) {
  const sigset_t set = signal_set(signals_of_interest());
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) <= 0) {
    const int signal = ::sigwaitinfo(&set, nullptr);
    if (signal < 0 || signal == SIGCHLD) continue;
    const auto report = std::uint8_t(signal);
    [[maybe_unused]] const ssize_t sent = ::write(pipe.get(), &report, 1);
  }
  return status;
}

HostSignals::HostSignals(EventLoop& loop, FileDescriptor from_keeper, Handlers handlers)
    : loop_(loop),
      handlers_(std::move(handlers)),
      from_keeper_(std::move(from_keeper)),
      from_witness_(start_witness()),
      own_signals_(loop, signals_of_interest(),
                   [this](Signal signal) { handlers_.received(signal.number, Recipient::agent); }),
      keeper_readable_(loop.when_readable(from_keeper_.get(), [this] { read_keeper(); })),
      witness_readable_(loop.when_readable(from_witness_.get(), [this] { read_witness(); })) {
  make_non_blocking(from_keeper_);
  make_non_blocking(from_witness_);
}

FileDescriptor HostSignals::start_witness() {
  Pipe pipe = Pipe::open();
  const pid_t agent = ::getpid();
  witness_ = checked(::fork(), "cannot start a process");
  if (witness_ == 0) {
    die_with_parent(agent);
    ::setpgid(0, 0);
    rename_process("signal-witness");
    ::_exit(report_signals(pipe.write_end, -1));  // it has no child
  }
  return std::move(pipe.read_end);
}

void HostSignals::end_witness() {
  // It may have been killed, and reaped with the ranks.
  if (::waitpid(witness_, nullptr, WNOHANG) != 0) return;
  ::kill(witness_, SIGKILL);
  ::waitpid(witness_, nullptr, 0);
}

void HostSignals::read_keeper() {
  const auto take = [this](int signal) { handlers_.received(signal, Recipient::keeper); };
  if (read_reports(from_keeper_, take)) return;
  keeper_readable_ = {};
  handlers_.keeper_ended();
}

void HostSignals::read_witness() {
  const auto take = [this](int signal) {
    const auto delivery = direct_deliveries_.insert(direct_deliveries_.end(), {signal, {}});
    delivery->expiry =
        loop_.after(kDeliveryLifetime, [this, delivery] { direct_deliveries_.erase(delivery); });
  };
  if (!read_reports(from_witness_, take)) witness_readable_ = {};
}

bool HostSignals::take_direct_delivery(int signal) {
  read_witness();
  const auto found = std::ranges::find(direct_deliveries_, signal, &Delivery::signal);
  if (found == direct_deliveries_.end()) return false;
  direct_deliveries_.erase(found);
  return true;
}

}  // namespace gasket::launch
