#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gasket {

// One environment variable. The table feeds parsing, gaspi_info and the manual.
struct Setting {
  enum class Type { text, number, choice };

  std::string_view name;
  Type type;
  std::string_view default_value;  // may be empty: unset
  std::string_view meaning;
  std::string_view choices{};  // separated by commas
  std::int64_t min = 0;
  std::int64_t max = 0;
};

std::span<const Setting> settings_table();

// The settings' values in one environment. White space around a value and the letter case of a
// choice do not matter, and an empty value counts as unset.
class Settings {
 public:
  explicit Settings(const char* const* environment);

  // A value that does not parse reads as the default.
  const std::string& text(std::string_view name) const;
  std::optional<std::int64_t> number(std::string_view name) const;

  // One line each: values that do not parse, and variables that look like a misspelt setting.
  const std::vector<std::string>& errors() const { return errors_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void assign(const Setting& setting, std::string_view value);
  void warn_if_near_miss(std::string_view name);

  std::map<std::string_view, std::string> values_;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;
};

}  // namespace gasket
