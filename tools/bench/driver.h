#pragma once

#include "tools/bench/results.h"

namespace gasket::bench {

struct Plan {
  std::vector<std::string> transports;  // none: all that can be used
  std::vector<Case> cases;
  std::string machine_file;
  unsigned ranks = 0;  // 0: all of the machine file, or else 2
  unsigned turns = 5;
  unsigned milliseconds = 25;  // for each case in each turn
  bool quiet = false;
};

// Runs one job for each transport in each turn, through the gaspi_run beside this program.
Results run_plan(const Plan& plan);

}  // namespace gasket::bench
