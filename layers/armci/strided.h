#pragma once

#include <algorithm>
#include <array>

#include "layers/armci/failure.h"
#include "layers/armci/patch.h"

namespace gasket::armci {

// ARMCI's description of a strided transfer.
struct Strided {
  static constexpr int kMostLevels = 8;

  // The bytes from the first to the last of each side; 0 if nothing moves.
  struct Extents {
    std::size_t source;
    std::size_t target;
  };

  // Throws if the description is wrong. The source's rows may overlap, but not the target's.
  Extents check() const {
    if (levels < 0 || levels > kMostLevels) {
      refuse("{} stride levels are not within 0 to {}", levels, kMostLevels);
    }
    not_null(count, "the array of counts");
    bool is_empty = false;
    for (int level = 0; level <= levels; ++level) {
      if (count[level] < 0) refuse("count[{}] is {}", level, count[level]);
      is_empty |= count[level] == 0;
    }
    if (is_empty) return {0, 0};
    if (source == nullptr || target == nullptr) refuse("a buffer is null");
    if (levels > 0 && (source_strides == nullptr || target_strides == nullptr)) {
      refuse("an array of strides is null");
    }

    Extents extents{std::size_t(count[0]), std::size_t(count[0])};
    for (int level = 0; level < levels; ++level) {
      const std::size_t steps = count[level + 1] - 1;
      if (steps == 0) continue;
      if (source_strides[level] < 0) {
        refuse("source stride {} is {}", level, source_strides[level]);
      }
      if (target_strides[level] < std::int64_t(extents.target)) {
        refuse("target stride {} is {}, less than the {} bytes that it steps over", level,
               target_strides[level], extents.target);
      }
      extents.source += steps * source_strides[level];
      extents.target += steps * target_strides[level];
    }
    return extents;
  }

  // It must have passed `check` and not be empty.
  template <typename Visit>
  void for_each_patch(Visit visit) const {
    Patch patch{{source, 0}, {target, 0}, std::size_t(count[0]), 1};
    if (levels > 0 && count[1] > 1) {
      if (source_strides[0] == count[0] && target_strides[0] == count[0]) {
        patch.bytes *= count[1];
      } else {
        patch.source.stride = source_strides[0];
        patch.target.stride = target_strides[0];
        patch.count = count[1];
      }
    }
    std::array<int, kMostLevels> index{};
    for (;;) {
      visit(patch);
      int level = 1;
      for (; level < levels && index[level] + 1 == count[level + 1]; ++level) {
        patch.source.first -= std::ptrdiff_t(index[level]) * source_strides[level];
        patch.target.first -= std::ptrdiff_t(index[level]) * target_strides[level];
        index[level] = 0;
      }
      if (level >= levels) return;
      ++index[level];
      patch.source.first += source_strides[level];
      patch.target.first += target_strides[level];
    }
  }

  std::byte* source;
  const int* source_strides;
  std::byte* target;
  const int* target_strides;
  const int* count;
  int levels;
};

}  // namespace gasket::armci
