#include "launcher/program_file.h"

#include <gmock/gmock.h>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::launch {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// The ranks' commands as "a|b c|d", or the error.
std::string commands_in(const std::string& content, Rank ranks) {
  const test::ScratchFolder folder;
  try {
    std::vector<std::string> commands;
    for (const auto& words : read_program_file(folder.write("programs", content), ranks)) {
      commands.push_back(join(words, "|"));
    }
    return join(commands, " ");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(ProgramFile, ReadsWhatSrunDoes) {
  EXPECT_EQ(commands_in("####\n4-6   host\n1,7 echo task:%t\n0,2-3 echo offset:%o\n", 8),
            "echo|offset:0 echo|task:1 echo|offset:1 echo|offset:2 host host host echo|task:7");
  EXPECT_EQ(commands_in("1 master\n* worker %o", 3), "worker|0 master worker|1");
}

TEST(ProgramFile, ReadsEverySpellingAlike) {
  for (const char* content : {"0,2 a x\n1 b", "\ufeff0,2\ta\tx\r\n\r\n 1  b \r\n",
                              "0, 2 a x # it's a\n # b\n* b", "00,2-2 'a' \"x\"\n1 \\b"}) {
    EXPECT_EQ(commands_in(content, 3), "a|x b a|x") << content;
  }
}

TEST(ProgramFile, QuotesAsAShellDoes) {
  EXPECT_EQ(commands_in(R"(0 a 'b  #c' "" d#e f\ g '%t\'"%t\"\n" 100% : $HOME *)", 1),
            R"(a|b  #c||d#e|f g|%t\0"\n|100%|:|$HOME|*)");
  EXPECT_EQ(commands_in("\t0,\t1\tcut\t-d'\t'\t", 2), "cut|-d\t cut|-d\t");
}

TEST(ProgramFile, RefusesWithLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"./worker", "not a list of ranks"},  {"2-1 a", "not a list of ranks"},
      {"1- a", "not a list of ranks"},      {", ", "not a list of ranks"},
      {"1-3 a", "no rank 3 in a job of 3"}, {"0-1 a", "rank 0 has a program already"},
      {"1", "no program follows"},          {"1 # a", "no program follows"},
      {"1 a 'b", "a ' has no partner"},     {"1 a \\", "ends with a backslash"},
      {"1 a\0b"s, "null character"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(commands_in("0 ok\n" + line, 3),
                testing::AllOf(HasSubstr("programs:2: "), HasSubstr(cause)));
  }
  EXPECT_THAT(commands_in("* a\n0 b", 2),
              HasSubstr("programs:2: the line with * must be the last"));
  EXPECT_THAT(commands_in("0,2 a", 3), HasSubstr("has no program for rank 1"));
  EXPECT_THAT(commands_in("* " + std::string(1 << 20, 'a'), 100), HasSubstr("more than 64 MiB"));
}

}  // namespace
}  // namespace gasket::launch
