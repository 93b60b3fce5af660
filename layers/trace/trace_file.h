// Records go straight into mapped blocks of the file, so they outlive any end of the process.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/mapping.h"

namespace gasket::trace {

struct Block {
  Mapping mapping;
  std::span<std::uint8_t> room;  // for records; all zero
};

// Holds no descriptor between calls: the program may close any, and reuse its number.
class TraceFile {
 public:
  // Creates the folder and a file in it whose name starts with `stem`. Replaces nothing.
  TraceFile(const std::string& folder, const std::string& stem);

  // Appends a block whose disk space is reserved. `size` is a multiple of the page size.
  Block append_block(std::uint32_t thread, std::size_t size);

  std::uint64_t size() const { return size_; }

 private:
  std::string path_;
  std::mutex mutex_;
  std::atomic<std::uint64_t> size_{0};
};

// One writer's chain of blocks.
class BlockWriter {
 public:
  // The first and the latest block stay mapped, so that their records can be updated. With
  // `keeps_blocks`, all do.
  BlockWriter(TraceFile& file, std::uint32_t thread, bool keeps_blocks)
      : file_(file), thread_(thread), keeps_blocks_(keeps_blocks) {}

  bool has_room(std::size_t size) const { return std::size_t(end_ - next_) >= size; }

  // Starts a record of at most `size` bytes with its tag, and returns where its fields go.
  std::uint8_t* begin_record(std::size_t size) {
    if (!has_room(size)) [[unlikely]] {
      take_block(size);
    }
    return next_ + 1;
  }

  // The tag is stored last: until then, the block ends before this record.
  void end_record(std::uint8_t tag, std::uint8_t* end) {
    std::atomic_ref(*next_).store(tag, std::memory_order_release);
    next_ = end;
  }

 private:
  void take_block(std::size_t record_size);

  std::uint8_t* next_ = nullptr;
  std::uint8_t* end_ = nullptr;
  TraceFile& file_;
  std::uint32_t thread_;
  bool keeps_blocks_;
  std::size_t written_ = 0;
  std::vector<Mapping> mappings_;
};

}  // namespace gasket::trace
