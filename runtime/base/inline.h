#pragma once

// For the lambdas of the data path, which C++20 gives no place for [[gnu::always_inline]].
#define GASKET_INLINE __attribute__((always_inline))
