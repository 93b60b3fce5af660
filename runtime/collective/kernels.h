#pragma once

#include <cstddef>
#include <cstdint>

namespace gasket {

// A built-in reduction, element by element. The pointers need no alignment, and `result` may be
// either operand.
struct Kernel {
  // The numbers of gaspi_operation_t and gaspi_datatype_t; null if they are none.
  static const Kernel* find(unsigned operation, unsigned type);

  void (*apply)(const std::byte* one, const std::byte* other, std::byte* result, std::size_t bytes);
  std::size_t element_size;
  std::uint8_t operation;
  std::uint8_t type;
};

}  // namespace gasket
