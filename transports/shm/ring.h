// Messages from one process to another through shared memory. A short message lies in its cell, so
// that it crosses in the same cache line as its stamp; a long one lies in a ring of bytes.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/base/mapping.h"
#include "runtime/base/spin_lock.h"
#include "runtime/plugin/transport.h"

namespace gasket::shm {

inline constexpr std::size_t kMaxMessage = (std::size_t(32) << 10) + 64;

struct RingMemory {
  static constexpr std::uint32_t kCells = 128;
  static constexpr std::uint32_t kBytes = std::uint32_t(256) << 10;

  struct alignas(kCacheSeparation) Cell {
    std::atomic<std::uint32_t> stamp;  // the message's number, from 1
    std::uint32_t size;
    std::array<std::byte, kCacheSeparation - 8>
        bytes;  // a short message, or where a long one starts
  };

  alignas(kCacheSeparation) std::atomic<std::uint32_t> cells_read;
  std::atomic<std::uint32_t> bytes_read;
  alignas(kCacheSeparation) std::atomic<bool> reader_sleeps;
  std::array<Cell, kCells> cells;
  std::array<std::byte, kBytes> bytes;
};

// One thread at a time.
class RingWriter {
 public:
  explicit RingWriter(int file) : mapping_(Mapping::shared(file, sizeof(RingMemory))) {}

  // False if there is no room.
  bool write(const Message& message);

  // True once for each time that the reader has gone to sleep.
  bool must_wake_reader() {
    return ring().reader_sleeps.load(std::memory_order_relaxed) &&
           ring().reader_sleeps.exchange(false);
  }

 private:
  RingMemory& ring() const { return *reinterpret_cast<RingMemory*>(mapping_.data()); }

  std::optional<std::uint32_t> find_room(std::uint32_t size);

  Mapping mapping_;
  std::uint32_t cells_written_ = 0;
  std::uint32_t bytes_written_ = 0;
  // The reader's line is fetched only when these copies say that the ring is full.
  std::uint32_t cells_read_ = 0;
  std::uint32_t bytes_read_ = 0;
};

class RingReader {
 public:
  explicit RingReader(int file) : mapping_(Mapping::shared(file, sizeof(RingMemory))) {}

  // From any thread.
  bool has_message() const {
    const std::uint32_t read = cells_read_.load(std::memory_order_relaxed);
    return ring().cells[read % RingMemory::kCells].stamp.load(std::memory_order_acquire) ==
           read + 1;
  }
  void ask_to_be_woken() {
    if (!ring().reader_sleeps) ring().reader_sleeps = true;
  }

  // One thread at a time, after `has_message`.
  template <typename Consume>
  void read(Consume consume) {
    const std::uint32_t read = cells_read_.load(std::memory_order_relaxed);
    const RingMemory::Cell& cell = ring().cells[read % RingMemory::kCells];
    if (cell.size <= cell.bytes.size()) {
      consume(ByteView(cell.bytes.data(), cell.size));
    } else {
      const auto start = ByteReader(cell.bytes).get<std::uint32_t>();
      consume(ByteView(&ring().bytes[start % RingMemory::kBytes], cell.size));
      ring().bytes_read.store(start + cell.size, std::memory_order_release);
    }
    cells_read_.store(read + 1, std::memory_order_relaxed);
    ring().cells_read.store(read + 1, std::memory_order_release);
  }

 private:
  RingMemory& ring() const { return *reinterpret_cast<RingMemory*>(mapping_.data()); }

  Mapping mapping_;
  std::atomic<std::uint32_t> cells_read_{0};
};

}  // namespace gasket::shm
