#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace gasket::launch {

inline constexpr int kStatusBadUsage = 2;

// The body of a command's main function, with what it throws turned into a message.
inline int run_command(const char* name, int (*body)(int, char**), int count, char** words) {
  try {
    return body(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace gasket::launch
