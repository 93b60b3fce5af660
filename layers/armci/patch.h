// The shape of a transfer, and what is done with it where both sides can be addressed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/spin_lock.h"

namespace gasket::armci {

struct Rows {
  std::byte* at(std::size_t row) const { return first + row * stride; }

  std::byte* first;
  std::size_t stride;
};

// `count` rows of `bytes` bytes. Every transfer is a series of these.
struct Patch {
  Rows source;
  Rows target;
  std::size_t bytes;
  std::size_t count;
};

// The factor of an accumulate.
struct Scale {
  // By ARMCI_ACC_*: int, long, float, double and the two complex types.
  static constexpr std::array<std::uint8_t, 6> kElementSizes = {4, sizeof(long), 4, 8, 8, 16};

  std::size_t element_size() const { return kElementSizes[type]; }

  const std::byte* value;
  unsigned type;
};

// A read-modify-write of an int or a long.
struct Update {
  std::int64_t operand;
  std::uint8_t bytes;
  bool swaps;  // otherwise it adds
};

void copy(const Patch& patch);

// `lock` is that of the rank whose memory changes. It lies in shared memory, so that one lock
// serves the owner, the ranks that map its memory, and the handler that acts for all others.
void accumulate(const Patch& patch, const Scale& scale, SpinLock& lock);
void modify(std::byte* word, const Update& update, std::byte* old_value, SpinLock& lock);

}  // namespace gasket::armci
