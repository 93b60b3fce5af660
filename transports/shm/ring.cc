#include "transports/shm/ring.h"

namespace gasket::shm {

bool RingWriter::write(const Message& message) {
  if (cells_written_ - cells_read_ == RingMemory::kCells) {
    cells_read_ = ring().cells_read.load(std::memory_order_acquire);
    if (cells_written_ - cells_read_ == RingMemory::kCells) return false;
  }
  RingMemory::Cell& cell = ring().cells[cells_written_ % RingMemory::kCells];
  const auto size = std::uint32_t(message.size());
  std::byte* target = cell.bytes.data();
  if (size > cell.bytes.size()) {
    const std::uint32_t start = RingMemory::place(bytes_written_, size);
    if (start + size - bytes_read_ > RingMemory::kBytes) {
      bytes_read_ = ring().bytes_read.load(std::memory_order_acquire);
      if (start + size - bytes_read_ > RingMemory::kBytes) return false;
    }
    bytes_written_ = start + size;
    target = &ring().bytes[start % RingMemory::kBytes];
  }
  std::memcpy(target, message.head.data(), message.head.size());
  if (!message.tail.empty()) {
    std::memcpy(target + message.head.size(), message.tail.data(), message.tail.size());
  }
  cell.size = size;
  cell.stamp.store(++cells_written_, std::memory_order_release);
  return true;
}

}  // namespace gasket::shm
