#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace gasket::launch {

// Empty if the process is gone or hidden.
std::string process_name(pid_t process);

// Whether the ancestor of that name has fewer living children than it has started ranks. False in
// every doubt, and for all launchers but two that start a host's ranks before they answer any.
bool has_lost_a_rank(std::string_view launcher);

}  // namespace gasket::launch
