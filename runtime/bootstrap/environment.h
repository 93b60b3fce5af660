#pragma once

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

// What launchers tell a process. These variables are not settings: no user sets them.
namespace gasket::launch {

// Empty if unset.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Nothing unless all of `digits` is a decimal number.
inline std::optional<std::uint32_t> whole_number(std::string_view digits) {
  std::uint32_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

inline std::uint32_t required_number(const char* name) {
  if (const auto value = whole_number(variable(name))) return *value;
  throw Error(Status::bad_environment,
              text("the launcher left {}={:?}, which is not a number", name, variable(name)));
}

}  // namespace gasket::launch
