// What the tests of launching share.
#pragma once

#include <gmock/gmock.h>

#include <csignal>

#include "runtime/base/text.h"
#include "test/cluster/cluster.h"

#define GASKET_SKIP_FOR(obstacle) \
  if (const std::string reason = (obstacle); !reason.empty()) GTEST_SKIP() << reason

namespace gasket::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

inline void PrintTo(const Outcome& outcome, std::ostream* stream) { *stream << outcome.describe(); }

MATCHER_P(Exits, status, "") { return arg.status == status && !arg.timed_out; }
MATCHER_P2(Fails, status, cause, "") {
  return arg.status == status && !arg.timed_out && arg.err.contains(cause);
}
MATCHER_P(Prints, expected, "succeeds with the lines " + testing::PrintToString(expected)) {
  return arg.status == 0 &&
         testing::Value(split(arg.out, '\n'), UnorderedElementsAreArray(expected));
}

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Command gaspi_run(Words arguments, Environment environment = {});

// The test program, probe.cc.
std::string probe();
// What `probe sum` prints.
Words sums(int ranks, int factor = 1);

// Waits until `process` has printed `word` so many times.
bool has_printed(const Process& process, const std::string& word, std::size_t times = 1);

// Reads until then, with a generous limit.
bool is_closed_by_peer(const FileDescriptor& socket);

// Bytes of every value, in no simple order.
std::string binary_noise(std::size_t size);

// Finds the processes of one job, on any host of a cluster, by a variable that they inherit.
class JobMark {
 public:
  JobMark();

  Command put_on(Command command) const;

  // Those whose name or environment has `detail`.
  std::vector<pid_t> processes(const std::string& detail = "") const;
  pid_t rank(int number) const;

  // The names of those that are still there after a long wait.
  Words leftovers() const;

 private:
  std::string value_;
};

}  // namespace gasket::test
