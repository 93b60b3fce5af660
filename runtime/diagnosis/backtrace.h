#pragma once

#include "runtime/base/rank.h"

namespace gasket {

// Makes each signal of a crash print a backtrace before it ends the process, unless the program has
// a handler for it.
void print_backtrace_on_crash(Rank rank);

}  // namespace gasket
