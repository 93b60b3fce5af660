#pragma once

namespace gasket {

// All that differs between libGPI2, libGPI2-dbg and libGPI2-stats.
struct Flavour {
  bool logs_refusals;
  bool prints_counters;
};

extern const Flavour kFlavour;

}  // namespace gasket
