#pragma once

#include <cstdint>
#include <span>

#include "layers/trace/format.h"

namespace gasket::trace {

// One argument of a call, as it is recorded.
struct Item {
  template <typename Number>
  constexpr Item(Field field, Number value) : field(field), value(std::uint64_t(value)) {}

  Field field;
  std::uint64_t value;
};

using Items = std::span<const Item>;

}  // namespace gasket::trace
