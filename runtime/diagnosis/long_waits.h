#pragma once

#include "runtime/runtime.h"

namespace gasket {

// 0 if /proc does not tell.
unsigned thread_count();

// Tells the launcher while a thread waits in vain and without a timeout. Under one that does not
// listen, it warns once if the wait may be for a rank that is gone.
void report_long_waits(Runtime& runtime, unsigned library_threads);

}  // namespace gasket
