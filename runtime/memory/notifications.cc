#include "runtime/memory/notifications.h"

#include "runtime/machine/dispatch.h"

namespace gasket {
namespace {

constexpr std::uint32_t kBlock = 256;

// The first whole block that seems to hold a set notification, or where the whole blocks end. Only
// a hint: the caller confirms it with an atomic load.
[[gnu::no_sanitize_thread]] GASKET_VECTOR_CLONES std::uint32_t skip_clear_blocks(
    const Notification* first, std::uint32_t index, std::uint32_t count) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(first);
  for (; count - index >= kBlock; index += kBlock) {
    const std::uint32_t* block = words + index;
    std::uint32_t any = 0;
#pragma omp simd reduction(| : any)
    for (std::uint32_t word = 0; word < kBlock; ++word) any |= block[word];
    if (any != 0) break;
  }
  return index;
}

}  // namespace

std::uint32_t scan_notifications(const Notification* first, std::uint32_t count) {
  for (std::uint32_t index = 0; index < count;) {
    index = skip_clear_blocks(first, index, count);
    for (const std::uint32_t end = std::min(index + kBlock, count); index < end; ++index) {
      if (first[index].load(std::memory_order_acquire) != 0) return index;
    }
  }
  return count;
}

}  // namespace gasket
