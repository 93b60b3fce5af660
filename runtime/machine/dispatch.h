#pragma once

// Compiles a function for several vector widths; the loader picks the widest that the CPU has.
// ThreadSanitizer is not yet running when it does, and crashes.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define GASKET_VECTOR_CLONES [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define GASKET_VECTOR_CLONES
#endif
