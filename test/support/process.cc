#include "test/support/process.h"

#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "runtime/base/mapping.h"
#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

FileDescriptor create_capture() {
  FileDescriptor file = create_memory_file("output", 0);
  checked(::fcntl(file.get(), F_SETFL, O_APPEND), "cannot capture output");
  return file;
}

std::string read_capture(const FileDescriptor& file) {
  return read_file(text("/proc/self/fd/{}", file.get()));
}

[[noreturn]] void become(const Command& command, int in, int out, int err) {
  ::setpgid(0, 0);
  ::dup2(in, STDIN_FILENO);
  ::dup2(out, STDOUT_FILENO);
  ::dup2(err, STDERR_FILENO);
  // A shell that starts the tests in the background leaves SIGINT ignored.
  std::signal(SIGINT, SIG_DFL);
  for (const auto& [name, value] : command.environment) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (const auto& argument : command.arguments) {
    arguments.push_back(const_cast<char*>(argument.c_str()));
  }
  arguments.push_back(nullptr);
  if (command.directory.empty() || ::chdir(command.directory.c_str()) == 0) {
    ::execvp(arguments[0], arguments.data());
  }
  std::perror(arguments[0]);
  ::_exit(127);
}

}  // namespace

std::string Outcome::describe() const {
  return text("status {}{}\n--- stdout\n{}--- stderr\n{}", status, timed_out ? " (timed out)" : "",
              out, err);
}

Process::Process(const Command& command)
    : out_(create_capture()), err_(create_capture()), limit_(command.limit) {
  const FileDescriptor in = create_memory_file("input", 0);
  checked(::pwrite(in.get(), command.input.data(), command.input.size(), 0), "cannot give input");
  id_ = checked(::fork(), "cannot start a process");
  if (id_ == 0) become(command, in.get(), out_.get(), err_.get());
  ::setpgid(id_, id_);
}

Process::~Process() {
  if (id_ < 0) return;
  ::kill(-id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

std::string Process::out() const { return read_capture(out_); }
std::string Process::err() const { return read_capture(err_); }

Outcome Process::finish() {
  Outcome outcome;
  int status = 0;
  outcome.timed_out = !eventually([&] { return ::waitpid(id_, &status, WNOHANG) == id_; }, limit_);
  if (outcome.timed_out) {
    ::kill(-id_, SIGKILL);
    ::waitpid(id_, &status, 0);
  }
  id_ = -1;
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  outcome.out = out();
  outcome.err = err();
  return outcome;
}

Outcome run(const Command& command) { return Process(command).finish(); }

bool eventually(const std::function<bool()>& holds, std::chrono::milliseconds limit) {
  const auto end = std::chrono::steady_clock::now() + limit;
  while (!holds()) {
    if (std::chrono::steady_clock::now() >= end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace gasket::test
