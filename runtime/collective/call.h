#pragma once

#include <cstdint>
#include <string>

#include "runtime/collective/kernels.h"

namespace gasket {

// The calls of one activity on a group match in order, and one thread at a time may be in it.
// Different activities may overlap.
enum class Activity : std::uint8_t { setup, barrier, reduction, extension, count };

// The arguments of a collective call that must be the same on every member.
struct CollectiveCall {
  enum class Function : std::uint8_t {
    commit,
    create_segment,
    barrier,
    allreduce,
    user_allreduce,
    extended_allreduce,
    broadcast,
    allgather,
    allgatherv,
    alltoall,
    alltoallv,
    create_cart,
  };

  static CollectiveCall reduction(Function function, const Kernel& kernel, std::uint64_t size) {
    return {function, kernel.operation, kernel.type, 0, 0, size};
  }

  constexpr Activity activity() const {
    if (function > Function::user_allreduce) return Activity::extension;
    if (function > Function::barrier) return Activity::reduction;
    return function == Function::barrier ? Activity::barrier : Activity::setup;
  }

  bool operator==(const CollectiveCall&) const = default;

  Function function;
  std::uint8_t operation = 0;
  std::uint8_t type = 0;
  std::uint8_t unused = 0;
  std::uint32_t detail = 0;  // the root, the program's element size, or a checksum of the sizes
  std::uint64_t size = 0;    // in bytes
};

struct NumberedCall {
  // Two calls of less than 4 GiB that differ in one field never have the same checksum.
  std::uint32_t checksum() const {
    constexpr std::uint32_t kOdd = 0x9e3779b1;
    const std::uint32_t codes = std::uint32_t(call.function) | std::uint32_t(call.operation) << 8 |
                                std::uint32_t(call.type) << 16 | std::uint32_t(call.unused) << 24;
    return ((std::uint32_t(sequence) * kOdd + codes) * kOdd + call.detail) * kOdd +
           std::uint32_t(call.size);
  }

  bool operator==(const NumberedCall&) const = default;

  std::uint64_t sequence;  // from 1, in its activity on its group
  CollectiveCall call;
};

// For the log, in the program's terms.
std::string describe(const CollectiveCall& call);

}  // namespace gasket
