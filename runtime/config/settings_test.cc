#include "runtime/config/settings.h"

#include <gmock/gmock.h>

#include <set>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Settings settings_of(const std::vector<std::string>& variables) {
  std::vector<const char*> environment;
  environment.reserve(variables.size() + 1);
  for (const std::string& variable : variables) environment.push_back(variable.c_str());
  environment.push_back(nullptr);
  return Settings(environment.data());
}

TEST(SettingsTable, EveryRowIsUniqueExplainedAndAcceptsItsOwnDefault) {
  std::set<std::string_view> names;
  for (const Setting& setting : settings_table()) {
    SCOPED_TRACE(setting.name);
    EXPECT_TRUE(names.insert(setting.name).second);
    EXPECT_TRUE(setting.meaning.ends_with('.'));
    const Settings settings = settings_of({text("{}={}", setting.name, setting.default_value)});
    EXPECT_THAT(settings.errors(), IsEmpty());
    EXPECT_EQ(settings.text(setting.name), setting.default_value);
  }
}

TEST(Settings, UnsetAndEmptyVariablesGiveTheDefault) {
  for (const Settings& settings :
       {Settings(nullptr), settings_of({"GASPI_FAILURE_TIMEOUT=", "GASPI_IB_PORT= \t", "ODD"})}) {
    EXPECT_EQ(settings.number("GASPI_FAILURE_TIMEOUT"), 10);
    EXPECT_EQ(settings.number("GASPI_IB_PORT"), std::nullopt);
    EXPECT_THAT(settings.errors(), IsEmpty());
    EXPECT_THROW(settings.text("GASPI_NO_SUCH_ROW"), Error);
  }
}

TEST(Settings, ValuesAreReadAsPeopleTypeThem) {
  const Settings settings =
      settings_of({"GASPI_LOG_LEVEL= Debug\r", "GASPI_IB_PKEY=0x80Ff", "GASPI_FAILURE_TIMEOUT=010",
                   "GASPI_IB_PORT=255", "GASPI_SSH=ssh -o Port=22"});
  EXPECT_THAT(settings.errors(), IsEmpty());
  EXPECT_EQ(settings.text("GASPI_LOG_LEVEL"), "debug");
  EXPECT_EQ(settings.number("GASPI_IB_PKEY"), 0x80ff);
  EXPECT_EQ(settings.number("GASPI_FAILURE_TIMEOUT"), 10);
  EXPECT_EQ(settings.number("GASPI_IB_PORT"), 255);
  EXPECT_EQ(settings.text("GASPI_SSH"), "ssh -o Port=22");
}

TEST(Settings, ABadNumberIsNamedWithTheRangeAndReadsAsTheDefault) {
  for (const char* value : {"1", "86401", "-3", "5s", "2.5", "0x", "99999999999999999999", "ten"}) {
    const Settings settings = settings_of({text("GASPI_FAILURE_TIMEOUT={}", value)});
    EXPECT_THAT(settings.errors(),
                ElementsAre(text(
                    "GASPI_FAILURE_TIMEOUT=\"{}\" is not a whole number from 2 to 86400", value)));
    EXPECT_EQ(settings.number("GASPI_FAILURE_TIMEOUT"), 10);
  }
}

TEST(Settings, ABadChoiceIsNamedOnOneLineWithTheChoices) {
  EXPECT_THAT(settings_of({"GASPI_SHM_CROSS_MEMORY=on\noff"}).errors(),
              ElementsAre(R"(GASPI_SHM_CROSS_MEMORY="on\noff" is not one of on, off)"));
}

TEST(Settings, AnOverlongValueIsRefused) {
  EXPECT_THAT(settings_of({"GASPI_SSH=" + std::string(65537, 'x')}).errors(),
              ElementsAre(HasSubstr("GASPI_SSH is longer than")));
}

TEST(Settings, ANearMissGetsAWarningAndNoEffect) {
  for (const char* name :
       {"GASPI_TRANSPORTS", "GASPI_TRANPSORT", "gaspi_transport", "GASKET_TRANSPORT"}) {
    const Settings settings = settings_of({text("{}=shm", name)});
    EXPECT_THAT(settings.warnings(),
                ElementsAre(text("{} is not a setting; did you mean GASPI_TRANSPORT?", name)));
    EXPECT_EQ(settings.text("GASPI_TRANSPORT"), "");
  }
}

TEST(Settings, TheLaunchersVariablesAndStrangersAreLeftAlone) {
  EXPECT_THAT(settings_of({"GASPI_RANK=0", "GASPI_NRANKS=2", "GASPI_SOCKET=0", "GASPI_MFILE=m",
                           "GASPI_SET_NUMA_SOCKET=1", "GIT_SSH=ssh", "=x"})
                  .warnings(),
              IsEmpty());
}

}  // namespace
}  // namespace gasket
