#pragma once

#include <string>

#include "tools/trace/trace.h"

namespace gasket::trace {

// Reads a file's descriptors and notes, and finds its blocks. Throws Error if nothing in it is of
// use; lesser damage goes into `flaw`.
Process read_process(const std::string& path, Catalogue& catalogue);

}  // namespace gasket::trace
