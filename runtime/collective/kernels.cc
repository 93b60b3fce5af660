#include "runtime/collective/kernels.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "runtime/machine/dispatch.h"

namespace gasket {
namespace {

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// Floating-point values follow minimum and maximum of IEEE 754-2019: a NaN wins, and -0 is below
// +0. Equal values differ at most in the sign of zero. No branches, so that the loops vectorise.
struct Min {
  template <typename T>
  static T of(T one, T other) {
    const T least = other < one ? other : one;
    if constexpr (std::is_floating_point_v<T>) {
      const Bits<T> sign = std::bit_cast<Bits<T>>(one == other ? other : T(0));
      const T ordered = std::bit_cast<T>(std::bit_cast<Bits<T>>(least) | sign);
      return std::isnan(other) ? other : ordered;
    }
    return least;
  }
};

struct Max {
  template <typename T>
  static T of(T one, T other) {
    if constexpr (std::is_floating_point_v<T>) return -Min::of(-one, -other);
    return one < other ? other : one;
  }
};

struct Sum {
  template <typename T>
  static T of(T one, T other) {
    if constexpr (std::is_integral_v<T>) {
      return T(std::make_unsigned_t<T>(one) + std::make_unsigned_t<T>(other));
    } else {
      return one + other;
    }
  }
};

template <typename Operation, typename T>
GASKET_VECTOR_CLONES void reduce(const std::byte* one, const std::byte* other, std::byte* result,
                                 std::size_t bytes) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = T;
  const auto* left = reinterpret_cast<const Unaligned*>(one);
  const auto* right = reinterpret_cast<const Unaligned*>(other);
  auto* out = reinterpret_cast<Unaligned*>(result);
  const std::size_t count = bytes / sizeof(T);
#pragma omp simd
  for (std::size_t index = 0; index < count; ++index) {
    out[index] = Operation::template of<T>(left[index], right[index]);
  }
}

template <typename T, std::uint8_t kType>
constexpr std::array<Kernel, 3> kKernelsOf = {{{reduce<Min, T>, sizeof(T), 0, kType},
                                               {reduce<Max, T>, sizeof(T), 1, kType},
                                               {reduce<Sum, T>, sizeof(T), 2, kType}}};

constexpr std::array kKernels = {kKernelsOf<std::int32_t, 0>, kKernelsOf<std::uint32_t, 1>,
                                 kKernelsOf<float, 2>,        kKernelsOf<double, 3>,
                                 kKernelsOf<std::int64_t, 4>, kKernelsOf<std::uint64_t, 5>};

}  // namespace

const Kernel* Kernel::find(unsigned operation, unsigned type) {
  if (type >= kKernels.size() || operation >= kKernels[type].size()) return nullptr;
  return &kKernels[type][operation];
}

}  // namespace gasket
