// What all the commands do alike: reading options, reporting a failure, and exit statuses.
#pragma once

#include <optional>

namespace CLI {
class App;
}

namespace gasket {

inline constexpr int kStatusBadUsage = 2;

// Returns an exit status if the command is over: it has printed its help, or what is wrong.
std::optional<int> parse_options(CLI::App& options, int count, char** words);

// The body of a command's main function, with what it throws turned into a message.
int run_command(const char* name, int (*body)(int, char**), int count, char** words);

}  // namespace gasket
