// What real programs do, in C++, Fortran and Python, on each transport that needs no adapter.
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

using testing::HasSubstr;

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Returns the output of a job that must succeed. An empty `transport` leaves the choice to Gasket.
std::string run_job(const std::string& transport, int ranks, std::vector<std::string> program) {
  program.insert(program.begin(), {installed("bin/gaspi_run"), "-n", std::to_string(ranks)});
  Command command{program};
  if (!transport.empty()) command.environment["GASPI_TRANSPORT"] = transport;
  // Or every rank would write over this test's own report.
  command.environment["XML_OUTPUT_FILE"] = command.environment["GTEST_OUTPUT"] = "";
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  return outcome.out;
}

class Programs : public testing::TestWithParam<std::string> {
 protected:
  static std::string output_of(int ranks, const std::vector<std::string>& program) {
    return run_job(GetParam(), ranks, program);
  }

  static std::string expect_habit_works(const std::string& habit, int ranks = 3) {
    std::string output = output_of(ranks, {runfile("test/programs/habits"), habit});
    EXPECT_EQ(occurrences(output, "done\n"), ranks) << output;
    return output;
  }
};

TEST_P(Programs, WrapperScriptThatStaysBetweenLauncherAndProgram) {
  const ScratchFolder folder;
  const std::string wrapper =
      folder.write("wrapper", "#!/bin/sh\ncd / && \"$@\" && echo wrapped\n");
  ::chmod(wrapper.c_str(), 0755);
  const std::string output = output_of(3, {wrapper, runfile("test/programs/habits"), "plain"});
  EXPECT_EQ(occurrences(output, "done\n"), 3);
  EXPECT_EQ(occurrences(output, "wrapped\n"), 3);
}

TEST_P(Programs, TermFromAStaticDestructor) {
  EXPECT_EQ(occurrences(expect_habit_works("term_in_static_destructor"), "destroyed\n"), 3);
}

TEST_P(Programs, NoTerm) { expect_habit_works("never_term"); }
TEST_P(Programs, ReceiverBlockedAtTerm) { expect_habit_works("receiver_blocked_at_term"); }
TEST_P(Programs, ReceiverBlockedAtExit) { expect_habit_works("receiver_blocked_at_exit"); }
TEST_P(Programs, PassiveSendToSelf) { expect_habit_works("passive_to_self", 2); }
TEST_P(Programs, ForkAndSystem) { expect_habit_works("fork_and_system"); }
TEST_P(Programs, SegmentsBeyondFourGiB) { expect_habit_works("huge_segment", 2); }
TEST_P(Programs, TeamOfThreads) { expect_habit_works("thread_team", 2); }

TEST_P(Programs, TransportSettingOverridesTheConfiguredNetwork) {
  EXPECT_THAT(expect_habit_works("prefer_infiniband", 2), HasSubstr("over " + GetParam() + "\n"));
}

TEST_P(Programs, PythonLoadsTheLibraryAndThenChangesFolder) {
  const std::string script =
      "import ctypes as c, os; g = c.CDLL('prefix/lib64/libGPI2.so'); os.chdir('/');"
      "block = c.c_ulong(-1); one = c.c_int(1); n = c.c_int();"
      "assert g.gaspi_proc_init(block) == 0;"
      "assert g.gaspi_allreduce(c.byref(one), c.byref(n), 1, 2, 0, 0, block) == 0;"
      "print('ranks', n.value); assert g.gaspi_proc_term(block) == 0";
  EXPECT_EQ(output_of(2, {"python3", "-c", script}), "ranks 2\nranks 2\n");
}

TEST_P(Programs, CppInterface) {
  EXPECT_EQ(occurrences(output_of(3, {runfile("test/programs/cpp_interface")}), "[  PASSED  ]"), 3);
  EXPECT_EQ(output_of(3, {runfile("examples/cpp/transpose")}), "transposed 192 rows, 0 wrong\n");
}

TEST_P(Programs, Fortran) {
  if (::access("examples/fortran/ring", F_OK) != 0) GTEST_SKIP() << "gfortran is not installed";
  EXPECT_EQ(output_of(3, {runfile("examples/fortran/ring")}), "3 ranks received 6000 in all\n");
  const std::string output = output_of(2, {runfile("test/programs/fortran_calls")});
  EXPECT_EQ(occurrences(output, "done\n"), 2);
  EXPECT_EQ(occurrences(output, "100%s sure\n"), 2) << output;
  EXPECT_EQ(occurrences(output_of(3, {runfile("test/programs/fortran_extensions")}),
                        "done over " + GetParam() + "\n"),
            3);
}

INSTANTIATE_TEST_SUITE_P(On, Programs, testing::Values("shm", "ofi"),
                         [](const auto& each) { return each.param; });

TEST(DefaultTransport, ConfiguredNetworkIsOnlyAPreference) {
  EXPECT_THAT(run_job("", 2, {runfile("test/programs/habits"), "prefer_infiniband"}),
              HasSubstr("over shm"));
}

TEST(DefaultTransport, CallsThatGpi2ExportsWithoutDeclaringThem) {
  EXPECT_EQ(run_job("", 1, {runfile("test/programs/habits"), "undeclared_calls"}), "done\n");
}

}  // namespace
}  // namespace gasket::test
