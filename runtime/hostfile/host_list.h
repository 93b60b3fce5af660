#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gasket {

inline constexpr std::size_t kMaxListedNames = 1 << 20;
inline constexpr std::size_t kMaxNameLength = 253;

// Expands Slurm's notation: "a,node[01-03,7],r[1-2]n[1-2]". Keeps order, repeats and letter case,
// and does not judge the names. Throws Error, also for a list of more than kMaxListedNames.
std::vector<std::string> expand_host_list(std::string_view list);

// Throws Error unless `name` is a host name or an IP address, which no command can take for an
// option and no shell would change.
void check_host_name(const std::string& name);

}  // namespace gasket
