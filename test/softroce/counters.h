#pragma once

#include <string_view>

#include "test/conformance/harness/check.h"

namespace gasket::test {

inline unsigned long read_counter(std::string_view wanted) {
  const gaspi_number_t count = value_of(gaspi_statistic_counter_max);
  for (gaspi_statistic_counter_t counter = 0; counter < count; ++counter) {
    gaspi_statistic_argument_t argument{};
    gaspi_string_t name = nullptr;
    gaspi_string_t description = nullptr;
    gaspi_number_t level = 0;
    ok(gaspi_statistic_counter_info(counter, &argument, &name, &description, &level));
    if (name != wanted) continue;
    unsigned long value = 0;
    ok(gaspi_statistic_counter_get(counter, 0, &value));
    return value;
  }
  fail("there is no counter " + std::string(wanted));
}

}  // namespace gasket::test
