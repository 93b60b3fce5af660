// Starting processes, and making sure that they end.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "runtime/base/file_descriptor.h"

namespace gasket::launch {

// As a shell has them.
inline constexpr int kStatusNotExecutable = 126;
inline constexpr int kStatusNotFound = 127;
inline constexpr int kStatusSignalBase = 128;

struct Pipe {
  static Pipe open();
  static Pipe open_duplex();
  // A pseudo-terminal that changes no byte, so that stdio writes each line at once. A plain pipe
  // where the system has no more.
  static Pipe open_terminal();

  FileDescriptor read_end;
  FileDescriptor write_end;
};

FileDescriptor open_null_device();
void make_non_blocking(const FileDescriptor& descriptor);

// For the process that starts others: takes all the descriptors that it may, hears of its
// children's ends, and is stopped by neither a closed pipe nor the terminal. `spawn` undoes it.
void prepare_for_children();

struct ChildSetup {
  std::vector<std::string> arguments;  // the first is looked up in PATH
  std::array<int, 3> standard_streams;
  bool dies_with_parent = true;
  bool ignores_job_signals = false;     // for ssh, which the ranks need until their end
  std::function<void()> before_exec{};  // runs in the child
};

class SpawnError : public Error {
 public:
  SpawnError(const std::string& program, int code);
  int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// The child leads a process group and has no controlling terminal: Ctrl-C reaches it only through
// gaspi_run. It stays in the session, because the scheduler would weigh a new one by itself.
pid_t spawn(const ChildSetup& setup);

// For a process that `parent` has just forked.
void die_with_parent(pid_t parent);

// "exited with status 3" or "was killed by signal 9 (Killed)".
std::string describe_end(int wait_status);
int shell_status(int wait_status);

// The ids in /proc.
std::vector<pid_t> list_processes();
// A file of /proc/PID; empty if the process has gone or is closed to us.
std::string read_process_file(pid_t process, const char* name);

// Makes this process inherit the orphans among its descendants, so that none can escape.
void adopt_orphans();
// After `adopt_orphans`: kills and reaps every descendant.
void kill_descendants();

}  // namespace gasket::launch
