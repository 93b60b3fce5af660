#pragma once

#include <cstddef>
#include <optional>

namespace gasket {

// A built-in reduction, element by element. The pointers need no alignment, and `result` may be
// either operand.
struct Kernel {
  // The numbers of gaspi_operation_t and gaspi_datatype_t; nothing if they are none.
  static std::optional<Kernel> find(unsigned operation, unsigned type);

  void (*apply)(const std::byte* one, const std::byte* other, std::byte* result, std::size_t bytes);
  std::size_t element_size;
};

}  // namespace gasket
