#include "runtime/memory/copy.h"

#include <cstdint>

namespace gasket {

// Above the size of the second-level cache, glibc gives up the CPU's string instructions, which are
// the fastest way to write whole lines. Pieces below that size keep them in use.
void copy_long(std::byte* to, const std::byte* from, std::size_t size) {
  constexpr std::size_t kPiece = std::size_t(256) << 10;
  const bool forwards_is_safe =
      reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from) >= size;
  for (; size > kPiece && forwards_is_safe; to += kPiece, from += kPiece, size -= kPiece) {
    std::memmove(to, from, kPiece);
  }
  std::memmove(to, from, size);
}

}  // namespace gasket
