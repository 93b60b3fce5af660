// Starts and watches real processes, for tests.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/base/file_descriptor.h"

namespace gasket::test {

struct Command {
  std::vector<std::string> arguments;                // the first is looked up in PATH
  std::map<std::string, std::string> environment{};  // on top of the test's own
  std::string input{};
  std::string directory{};
  std::chrono::seconds limit{120};  // then the process group is killed
};

struct Outcome {
  int status = -1;  // as a shell reports it: 128 + N after signal N
  bool timed_out = false;
  std::string out;
  std::string err;

  // Everything, for a failed expectation's message.
  std::string describe() const;
};

// Runs in a process group of its own, which is killed on destruction unless `finish` has returned.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  // What it has written so far.
  std::string out() const;
  std::string err() const;

  Outcome finish();

 private:
  FileDescriptor out_;
  FileDescriptor err_;
  std::chrono::seconds limit_;
  pid_t id_ = -1;
};

Outcome run(const Command& command);

// Polls until `holds` is true, and returns false if it still is not after `limit`.
bool eventually(const std::function<bool()>& holds,
                std::chrono::milliseconds limit = std::chrono::seconds(60));

}  // namespace gasket::test
