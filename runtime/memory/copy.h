#pragma once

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

}  // namespace gasket
