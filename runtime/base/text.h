#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gasket {

// fmt's implementation is compiled once, behind this function, and stays private to the binary.
std::string vtext(fmt::string_view format, fmt::format_args arguments);

// fmt::format.
template <typename... Arguments>
std::string text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return vtext(format, fmt::make_format_args(arguments...));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Cuts at each `separator`, trims white space and drops the empty parts.
std::vector<std::string> split(std::string_view list, char separator);

std::string_view trim(std::string_view value);
std::string lower_case(std::string_view value);

// Nothing unless all of `digits` is a decimal number.
std::optional<std::uint32_t> whole_number(std::string_view digits);

}  // namespace gasket
