#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "runtime/memory/segment.h"

namespace gasket {

// A few ranges of a peer's segments, in constant space. It may cover more than was added, never
// less.
class RangeSet {
 public:
  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

  void add(SegmentId segment, std::uint64_t offset, std::uint64_t size) {
    add(place(segment, offset, size));
  }
  void add(const RangeSet& other) {
    for (const Range& range : std::span(other.ranges_).first(other.count_)) add(range);
  }

  bool overlaps(SegmentId segment, std::uint64_t offset, std::uint64_t size) const {
    const Range other = place(segment, offset, size);
    return std::ranges::any_of(std::span(ranges_).first(count_), [&](const Range& range) {
      return range.begin < other.end && other.begin < range.end;
    });
  }

 private:
  struct Range {
    std::uint64_t gap_to(const Range& other) const {
      return other.begin > end ? other.begin - end : begin > other.end ? begin - other.end : 0;
    }

    std::uint64_t begin;
    std::uint64_t end;
  };

  void add(const Range& added) {
    Range* nearest = nullptr;
    for (Range& range : std::span(ranges_).first(count_)) {
      if (nearest == nullptr || range.gap_to(added) < nearest->gap_to(added)) nearest = &range;
    }
    if (nearest == nullptr || (count_ < ranges_.size() && nearest->gap_to(added) > 0)) {
      ranges_[count_++] = added;
    } else {
      *nearest = {std::min(nearest->begin, added.begin), std::max(nearest->end, added.end)};
    }
  }

  // All segments side by side in one address space.
  static Range place(SegmentId segment, std::uint64_t offset, std::uint64_t size) {
    const std::uint64_t begin = (std::uint64_t(segment) << 54) + offset;
    return {begin, begin + size};
  }

  std::array<Range, 4> ranges_{};
  std::size_t count_ = 0;
};

}  // namespace gasket
