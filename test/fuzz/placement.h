#pragma once

#include "launcher/placement.h"
#include "test/fuzz/input.h"

namespace gasket::fuzz {

inline void require_startable(const launch::Placement& job) {
  require(job.size() > 0 && job.size() <= kMaxRanks, "the job has a possible size");
  for (const std::string& host : job.hosts()) {
    require(!host.empty() && host[0] != '-' &&
                host.find_first_of(" \t\n;$`'\"\\|&<>()*?") == std::string::npos,
            "a host's name is neither an option nor special to a shell");
  }
}

}  // namespace gasket::fuzz
