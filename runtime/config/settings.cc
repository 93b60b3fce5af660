#include "runtime/config/settings.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket {
namespace {

constexpr std::size_t kMaxValueLength = 65536;
constexpr std::size_t kMaxTypos = 2;

std::optional<std::int64_t> parse_number(std::string_view digits) {
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  std::int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == other[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Settings::Settings(const char* const* environment) {
  const auto table = settings_table();
  for (const Setting& setting : table) values_[setting.name] = setting.default_value;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = entry.substr(0, equals);
    const auto setting = std::ranges::find(table, name, &Setting::name);
    if (setting == table.end()) {
      warn_if_near_miss(name);
    } else if (const auto value = trim(entry.substr(equals + 1)); !value.empty()) {
      assign(*setting, value);
    }
  }
}

void Settings::assign(const Setting& setting, std::string_view value) {
  if (value.size() > kMaxValueLength) {
    errors_.push_back(gasket::text("{} is longer than {} bytes", setting.name, kMaxValueLength));
    return;
  }
  std::string accepted(value);
  std::string expected;
  if (setting.type == Setting::Type::number) {
    const auto number = parse_number(value);
    if (!number || *number < setting.min || *number > setting.max) {
      expected = gasket::text("a whole number from {} to {}", setting.min, setting.max);
    }
  } else if (setting.type == Setting::Type::choice) {
    accepted = lower_case(value);
    const auto choices = split(setting.choices, ',');
    if (!std::ranges::contains(choices, accepted)) {
      expected = "one of " + join(choices, ", ");
    }
  }
  if (expected.empty()) {
    values_[setting.name] = accepted;
  } else {
    errors_.push_back(gasket::text("{}={:?} is not {}", setting.name, value, expected));
  }
}

void Settings::warn_if_near_miss(std::string_view name) {
  if (name == "GASPI_MASTER") return;  // GPI-2's launcher sets it
  std::string spelt = lower_case(name);
  if (spelt.starts_with("gasket_")) spelt.replace(0, 6, "gaspi");
  std::string_view nearest;
  std::size_t fewest_typos = kMaxTypos + 1;
  for (const Setting& setting : settings_table()) {
    const auto [shorter, longer] = std::minmax({spelt.size(), setting.name.size()});
    if (longer - shorter > kMaxTypos) continue;
    const std::size_t typos = edit_distance(spelt, lower_case(setting.name));
    if (typos < fewest_typos) nearest = setting.name, fewest_typos = typos;
  }
  if (!nearest.empty()) {
    warnings_.push_back(gasket::text("{} is not a setting; did you mean {}?", name, nearest));
  }
}

const std::string& Settings::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw Error(Status::error, gasket::text("no setting {}", name));
  return found->second;
}

std::optional<std::int64_t> Settings::number(std::string_view name) const {
  return parse_number(text(name));
}

}  // namespace gasket
