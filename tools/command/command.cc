#include "tools/command/command.h"

#include <CLI/CLI.hpp>
#include <cstdio>

namespace gasket {
namespace {

bool takes_whole_numbers(const CLI::Option* option) {
  const std::string type = option->get_type_name();
  return type.starts_with("UINT") || type.starts_with("INT") || type.starts_with("SIZE");
}

// CLI11 would read 010 as octal.
std::string without_leading_zeros(std::string number) {
  const auto digits = number.substr(0, number.find_first_not_of("0123456789"));
  if (!digits.empty()) number.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  return number;
}

}  // namespace

std::optional<int> parse_options(CLI::App& options, int count, char** words) {
  for (CLI::Option* option : options.get_options(takes_whole_numbers)) {
    option->transform(without_leading_zeros);
  }
  try {
    options.parse(count, words);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return options.exit(error) == 0 ? EXIT_SUCCESS : kStatusBadUsage;
  }
}

int run_command(const char* name, int (*body)(int, char**), int count, char** words) {
  try {
    return body(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace gasket
