#pragma once

#include <optional>
#include <string>

#include "runtime/base/rank.h"
#include "runtime/plugin/component.h"

namespace gasket::info {

struct MapRequest {
  std::string dimensions;  // as in "5x3x2"
  bool periodic = false;
  std::string machine_file;
  std::optional<Rank> ranks;
};

// Where gaspix_cart_create would seat each rank of a job, and at what cost. Throws Error.
std::string map_report(const MapRequest& request, Services& services);

}  // namespace gasket::info
