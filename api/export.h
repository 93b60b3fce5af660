#pragma once

// Declarations first, so that the definitions get C linkage and are checked against them.
#pragma GCC visibility push(default)
#include "PGASPI.h"
#pragma GCC visibility pop

// After the definition of the twin pCALL: makes CALL a weak alias, which a profiler may replace.
#define GASKET_EXPORT(call) \
  extern "C" [[gnu::weak, gnu::alias("p" #call)]] decltype(p##call) call /* NOLINT */
