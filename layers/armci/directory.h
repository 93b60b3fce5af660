#pragma once

#include <GASPI.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/base/bytes.h"

namespace gasket::armci {

// One rank's part of an allocation.
struct Block {
  std::byte* in_owner(const std::byte* address) const { return owner_start + (address - start); }
  gaspi_offset_t in_segment(const std::byte* address) const { return offset + (address - start); }

  std::byte* start;  // as the program here names it: its mapping if it has one, or `owner_start`
  std::byte* owner_start;
  std::uint64_t size;
  gaspi_offset_t offset;
  std::uint64_t segment;
};

// The blocks of one rank that this rank may access.
class Directory {
 public:
  void add(const Block& block) { blocks_.insert(first_after(block.start), block); }

  // Returns the size that it had, or 0 if there is none.
  std::size_t remove(const std::byte* owner_start) {
    const auto found = std::ranges::find(blocks_, owner_start, &Block::owner_start);
    if (found == blocks_.end()) return 0;
    const std::size_t size = found->size;
    blocks_.erase(found);
    return size;
  }

  // The block that holds all these bytes, if any.
  const Block* find(const std::byte* address, std::size_t size) const {
    const auto after = first_after(address);
    if (after == blocks_.begin()) return nullptr;
    const Block& block = after[-1];
    return fits(address - block.start, size, block.size) ? &block : nullptr;
  }

 private:
  std::vector<Block>::const_iterator first_after(const std::byte* address) const {
    return std::ranges::upper_bound(blocks_, address, {}, &Block::start);
  }

  std::vector<Block> blocks_;  // sorted
};

}  // namespace gasket::armci
