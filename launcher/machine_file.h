#pragma once

#include <optional>
#include <string>

#include "launcher/placement.h"

namespace gasket::launch {

// Line order is rank order. A line is `HOSTS`, `HOSTS:COUNT` or `HOSTS slots=COUNT`, where HOSTS is
// a name, an IP address or a list such as `node[01-04]`, each perhaps after `USER@`. With `ranks`,
// only the first so many are placed, and the file must have that many; `max_slots=COUNT` lets a
// line take more than its slots. Throws Error with the file, line and cause.
Placement read_machine_file(const std::string& path, std::optional<Rank> ranks = std::nullopt);

}  // namespace gasket::launch
