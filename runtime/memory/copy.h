#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>

namespace gasket {

void copy_long(std::byte* to, const std::byte* from, std::size_t size);

// memmove, but faster at both ends of the scale. With `size` 0 the pointers may be null.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  if (size == 8) {
    std::memmove(to, from, 8);
  } else if (size != 0) {
    copy_long(to, from, size);
  }
}

// A copy that other CPUs see after this thread's earlier ones. On x86 the fence is no instruction.
inline void copy_in_order(std::byte* to, const std::byte* from, std::size_t size) {
  std::atomic_thread_fence(std::memory_order_release);
  copy_bytes(to, from, size);
}

}  // namespace gasket
