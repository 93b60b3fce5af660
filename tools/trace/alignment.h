#pragma once

#include "tools/trace/trace.h"

namespace gasket::trace {

// Fills `trace.clocks`. Hosts start out on their wall clocks, and are then corrected so that nobody
// leaves a barrier of the whole job before the lowest rank enters it, or the reverse. The program's
// own collectives suffice for that, so tracing adds no communication.
void align_clocks(Trace& trace);

}  // namespace gasket::trace
