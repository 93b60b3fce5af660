// Tells ThreadSanitizer of the order that runs through other processes, where it cannot look: what
// one thread did before it signalled a peer comes before what another does on hearing from any.
// Without that sanitizer there is no code here.
#pragma once

#if defined(__SANITIZE_THREAD__)
#define GASKET_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define GASKET_THREAD_SANITIZER
#endif
#endif

#ifdef GASKET_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#include <unistd.h>
#endif

namespace gasket::remote_order {

#ifdef GASKET_THREAD_SANITIZER
// Any address stands for the rest of the job, if the core and the layers have the same.
inline void release() { __tsan_release(&environ); }
inline void acquire() { __tsan_acquire(&environ); }
#else
[[gnu::always_inline]] inline void release() {}
[[gnu::always_inline]] inline void acquire() {}
#endif

// Passes on a value that a peer may have stored.
template <typename Value>
[[gnu::always_inline]] inline Value acquired(Value value) {
  acquire();
  return value;
}

}  // namespace gasket::remote_order
