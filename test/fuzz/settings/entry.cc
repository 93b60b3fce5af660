#include "runtime/base/text.h"
#include "runtime/config/settings.h"
#include "test/fuzz/input.h"

// Each line of the input is a variable.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  const std::vector<std::string> variables = split(fuzz::text_of(data, size), '\n');
  std::vector<const char*> environment(variables.size() + 1);
  for (std::size_t index = 0; index < variables.size(); ++index) {
    environment[index] = variables[index].c_str();
  }
  const Settings settings(environment.data());
  for (const std::string& error : settings.errors()) fuzz::require_one_line(error);
  for (const Setting& setting : settings_table()) {
    if (setting.type != Setting::Type::number || settings.text(setting.name).empty()) continue;
    const auto number = settings.number(setting.name);
    fuzz::require(number && *number >= setting.min && *number <= setting.max,
                  "a number is in its range");
  }
  return 0;
}
