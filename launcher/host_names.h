// Which names mean the same host.
#pragma once

#include <string>
#include <vector>

namespace gasket::launch {

// For each name or address. It looks up a few dozen names at most, the likeliest first.
std::vector<bool> are_this_host(const std::vector<std::string>& names);

// Whether the resolver knows both names, and gives them the same addresses.
bool resolve_alike(const std::string& one, const std::string& other);

}  // namespace gasket::launch
