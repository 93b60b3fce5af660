#include <gmock/gmock.h>

#include <filesystem>

#include "runtime/base/text.h"
#include "test/support/files.h"
#include "test/support/process.h"
#include "tools/info/report.h"

namespace gasket::info {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

// Runs a copy of the program in a tree of its own, so that it finds no plugin but the test's.
class InfoTest : public testing::Test {
 protected:
  InfoTest() { install(test::installed("bin/gaspi_info"), "bin/gaspi_info"); }

  void install(const std::string& source, const std::string& destination) const {
    std::filesystem::permissions(tree_.write(destination, test::read_file(source)),
                                 std::filesystem::perms::owner_all);
  }

  void install_fake_transports() const {
    for (const char* behaviour : {"20", "60", "declines", "future"}) {
      install(test::runfile("runtime/plugin/fake_transport.so"),
              text("lib64/gasket/transport_{}.so", behaviour));
    }
  }

  test::Outcome info(std::vector<std::string> arguments,
                     const std::map<std::string, std::string>& environment = {}) const {
    arguments.insert(arguments.begin(), tree_.path() + "/bin/gaspi_info");
    return test::run(
        {.arguments = arguments, .environment = environment, .directory = tree_.path()});
  }

  test::ScratchFolder tree_;
};

TEST_F(InfoTest, ShowsTheVersionAndEachPluginsAnswer) {
  install_fake_transports();
  const test::Outcome outcome = info({});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, ContainsRegex("^Gasket [0-9.]+, GPI-2 interface 1\\.6\\.0\n"));
  EXPECT_THAT(outcome.out, StartsWith(info({"--version"}).out + "\nTransports:"));
  EXPECT_THAT(outcome.out, ContainsRegex("Transports:\n"
                                         "  60 +priority 60 +adapter 60\n"
                                         "  20 +priority 20 +adapter 20\n"
                                         "  declines +declines +no adapter\n"
                                         "  future +declines .*rebuild it\n\n"
                                         "Bootstraps:\n  none is installed\n\nMappers:\n"));
}

TEST_F(InfoTest, ListsOnlyTheUsableTransports) {
  install_fake_transports();
  const test::Outcome outcome = info({"--transports"});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.out, "60\n20\n");
}

TEST_F(InfoTest, ShowsEverySettingWithItsValueAndMeaning) {
  const test::Outcome outcome = info({}, {{"GASPI_FAILURE_TIMEOUT", "25"}});
  for (const Setting& setting : settings_table()) {
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(text("\n  {}=", setting.name)),
                                   HasSubstr(std::string(setting.meaning))));
  }
  EXPECT_THAT(outcome.out, ContainsRegex("GASPI_FAILURE_TIMEOUT=25\n[^\n]*\n"
                                         " +Values: 2 to 86400.\n +Default: 10.\n"));
}

TEST_F(InfoTest, ABadSettingFailsAndANearMissWarns) {
  const test::Outcome bad = info({}, {{"GASPI_LOG_LEVEL", "loud"}});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.err, HasSubstr("error: GASPI_LOG_LEVEL=\"loud\" is not one of debug, info"));
  const test::Outcome misspelt = info({"--transports"}, {{"GASPI_TRANSPROT", "shm"}});
  EXPECT_EQ(misspelt.status, 0);
  EXPECT_THAT(misspelt.err, HasSubstr("did you mean GASPI_TRANSPORT?"));
}

TEST_F(InfoTest, AWrongOptionOrAFullDiskIsAFailure) {
  EXPECT_EQ(info({"--no-such-option"}).status, 2);
  const test::Outcome full =
      test::run({{"sh", "-c", "\"$0\" >/dev/full", tree_.path() + "/bin/gaspi_info"}});
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write the output"));
}

TEST_F(InfoTest, TheManualPageNamesEveryOption) {
  std::string page = test::read_file(test::runfile("tools/info/gaspi_info.1"));
  std::erase(page, '\\');
  std::size_t options = 0;
  for (const std::string& line : split(info({"--help"}).out, '\n')) {
    if (!line.starts_with('-')) continue;
    for (const std::string& name : split(line.substr(0, line.find(' ')), ',')) {
      EXPECT_THAT(page, HasSubstr(name));
      ++options;
    }
  }
  EXPECT_GE(options, 5);
}

TEST(SettingsPage, HoldsTheTableAsItIs) {
  std::string table = "| Variable | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : settings_table()) {
    table += text("| `{}` | {} | {} | {} |\n", setting.name, setting.default_value,
                  accepted_values(setting), setting.meaning);
  }
  const std::string page = test::read_file(test::runfile("docs/settings.md"));
  EXPECT_TRUE(page.ends_with(table)) << "docs/settings.md must end with this table:\n\n" << table;
}

}  // namespace
}  // namespace gasket::info
