// The outputs of gaspi_trace. Each takes a trace that has a process, and throws Error.
#pragma once

#include <cstddef>
#include <string>

#include "tools/trace/trace.h"

namespace gasket::trace {

struct Request {
  std::string path;      // empty for standard output
  std::size_t top = 20;  // rows in the tables that grow with the job; 0 for all
};

void write_text(Trace& trace, const Request& request);
void write_html(Trace& trace, const Request& request);
void write_perfetto(Trace& trace, const Request& request);
void write_sddf(Trace& trace, const Request& request);

// The path is a folder. Defined only where the OTF2 library is installed.
void write_otf2(Trace& trace, const Request& request);

}  // namespace gasket::trace
