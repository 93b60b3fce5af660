#include "transports/shm/ring.h"

namespace gasket::shm {

namespace {

// Most parts are a few words, for which a call would cost more than the copy.
inline void copy_part(std::byte* to, ByteView from) {
  const std::size_t size = from.size();
  if (size >= 16 && size <= 32) {
    std::memcpy(to, from.data(), 16);
    std::memcpy(to + size - 16, from.data() + size - 16, 16);
  } else if (size == 8) {
    std::memcpy(to, from.data(), 8);
  } else if (size != 0) {
    std::memcpy(to, from.data(), size);
  }
}

}  // namespace

// Positions wrap at 2^32, and a message never straddles the ring's end.
std::optional<std::uint32_t> RingWriter::find_room(std::uint32_t size) {
  constexpr std::uint32_t kBytes = RingMemory::kBytes;
  // Light traffic keeps to this much of the ring, which stays in the cache however many rings there
  // are.
  constexpr std::uint32_t kHotBytes = std::uint32_t(16) << 10;
  const auto is_free = [&](std::uint32_t start) {
    if (start + size - bytes_read_ > kBytes)
      bytes_read_ = ring().bytes_read.load(std::memory_order_acquire);
    return start + size - bytes_read_ <= kBytes;
  };
  const auto next = std::uint32_t(round_up(bytes_written_, 64));
  const auto next_lap = std::uint32_t(round_up(next, kBytes));
  const bool must_turn = next % kBytes + size > kBytes;
  const bool may_turn = size <= kHotBytes / 2 && next % kBytes >= kHotBytes;
  if ((must_turn || may_turn) && is_free(next_lap)) return next_lap;
  if (!must_turn && is_free(next)) return next;
  return std::nullopt;
}

bool RingWriter::write(const Message& message) {
  if (cells_written_ - cells_read_ == RingMemory::kCells) {
    cells_read_ = ring().cells_read.load(std::memory_order_acquire);
    if (cells_written_ - cells_read_ == RingMemory::kCells) return false;
  }
  RingMemory::Cell& cell = ring().cells[cells_written_ % RingMemory::kCells];
  const auto size = std::uint32_t(message.size());
  std::byte* target = cell.bytes.data();
  if (size > cell.bytes.size()) {
    const std::optional<std::uint32_t> start = find_room(size);
    if (!start) return false;
    std::memcpy(cell.bytes.data(), &*start, sizeof *start);
    bytes_written_ = *start + size;
    target = &ring().bytes[*start % RingMemory::kBytes];
  }
  copy_part(target, message.head);
  copy_part(target + message.head.size(), message.tail);
  cell.size = size;
  cell.stamp.store(++cells_written_, std::memory_order_release);
  return true;
}

}  // namespace gasket::shm
