#include "launcher/io/child.h"

#include <dirent.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <memory>

#include "launcher/io/signals.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

std::optional<rlimit> inherited_file_limit;

void leave_terminal() {
  const FileDescriptor terminal(::open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (terminal) ::ioctl(terminal.get(), TIOCNOTTY);
}

[[noreturn]] void become_child(const ChildSetup& setup, char* const* arguments, pid_t parent,
                               int report) {
  if (setup.dies_with_parent) die_with_parent(parent);
  ::setpgid(0, 0);
  leave_terminal();
  for (int stream = 0; stream < 3; ++stream) ::dup2(setup.standard_streams[stream], stream);
  if (inherited_file_limit) ::setrlimit(RLIMIT_NOFILE, &*inherited_file_limit);
  if (setup.before_exec) setup.before_exec();
  // A script's background job ignores SIGINT, by which ranks are asked to end.
  std::signal(SIGINT, SIG_DFL);
  if (setup.ignores_job_signals) set_job_signal_action(SIG_IGN);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvp(arguments[0], arguments);
  const int code = errno;
  [[maybe_unused]] const ssize_t sent = ::write(report, &code, sizeof code);
  ::_exit(kStatusNotFound);
}

bool is_own_child(pid_t process) {
  siginfo_t ignored;
  return ::waitid(P_PID, id_t(process), &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

Pipe Pipe::open() {
  int ends[2];
  checked(::pipe2(ends, O_CLOEXEC), "cannot make a pipe");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Pipe Pipe::open_duplex() {
  int ends[2];
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "cannot make a socket pair");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Pipe Pipe::open_terminal() {
  termios raw{};
  ::cfmakeraw(&raw);
  int ends[2];
  if (::openpty(&ends[0], &ends[1], nullptr, &raw, nullptr) != 0) return open();
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

FileDescriptor open_null_device() {
  return FileDescriptor(checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null"));
}

void make_non_blocking(const FileDescriptor& descriptor) {
  checked(::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK), "cannot set up a descriptor");
}

void prepare_for_children() {
  // Otherwise a pipe could take the number of a standard stream that the caller has closed.
  for (int stream = 0; stream < 3; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  inherited_file_limit = limit;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t unwanted = signal_set(std::array{SIGPIPE, SIGTTIN, SIGTTOU});
  ::sigprocmask(SIG_BLOCK, &unwanted, nullptr);
}

SpawnError::SpawnError(const std::string& program, int code)
    : Error(Status::error, text("cannot run {}: {}", program, std::strerror(code))),
      exit_status_(code == ENOENT ? kStatusNotFound : kStatusNotExecutable) {}

pid_t spawn(const ChildSetup& setup) {
  std::vector<char*> arguments;
  arguments.reserve(setup.arguments.size() + 1);
  for (const std::string& word : setup.arguments) {
    arguments.push_back(const_cast<char*>(word.c_str()));
  }
  arguments.push_back(nullptr);
  Pipe report = Pipe::open();
  const pid_t parent = ::getpid();
  const pid_t child = checked(::fork(), "cannot start a process");
  if (child == 0) become_child(setup, arguments.data(), parent, report.write_end.get());
  report.write_end = {};
  int code = 0;
  if (::read(report.read_end.get(), &code, sizeof code) <= 0) return child;
  ::waitpid(child, nullptr, 0);
  throw SpawnError(setup.arguments.front(), code);
}

void die_with_parent(pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(EXIT_FAILURE);
}

std::string describe_end(int wait_status) {
  if (WIFEXITED(wait_status)) return text("exited with status {}", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  return text("was killed by signal {} ({})", signal, ::strsignal(signal));
}

int shell_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                : kStatusSignalBase + WTERMSIG(wait_status);
}

std::vector<pid_t> list_processes() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  if (!folder) throw_system_error("cannot read /proc");
  std::vector<pid_t> processes;
  while (const dirent* entry = ::readdir(folder.get())) {
    if (const auto id = whole_number(entry->d_name)) processes.push_back(pid_t(*id));
  }
  return processes;
}

std::string read_process_file(pid_t process, const char* name) {
  return read_kernel_file(text("/proc/{}/{}", process, name));
}

void adopt_orphans() { checked(::prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot adopt orphans"); }

// Only children are signalled, whose ids cannot be reused before they are reaped. Their own
// children come to us when they die.
void kill_descendants() {
  siginfo_t ignored;
  while (::waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) {
    std::vector<pid_t> killed = list_processes();
    std::erase_if(killed, [](pid_t id) { return !is_own_child(id) || ::kill(id, SIGKILL) != 0; });
    if (killed.empty()) return;  // what is left runs as another user
    for (const pid_t child : killed) ::waitpid(child, nullptr, 0);
  }
}

}  // namespace gasket::launch
