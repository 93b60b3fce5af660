// Calls that GPI-2 exports without declaring them. Programs that use them declare them themselves.
#include "api/export.h"

#pragma GCC visibility push(default)

extern "C" gaspi_return_t pgaspi_statistic_counter_get_f(gaspi_statistic_counter_t counter,
                                                         gaspi_number_t argument, float* value) {
  if (value == nullptr) return GASPI_ERR_NULLPTR;
  unsigned long count = 0;
  const gaspi_return_t result = pgaspi_statistic_counter_get(counter, argument, &count);
  if (result == GASPI_SUCCESS) *value = float(count);
  return result;
}
GASKET_EXPORT(gaspi_statistic_counter_get_f);

// The bytes of a segment's notifications.
extern "C" gaspi_size_t pgaspi_notifications_space_size() {
  gaspi_config_t config{};
  pgaspi_config_get(&config);
  return config.notification_num * sizeof(gaspi_notification_t);
}
GASKET_EXPORT(gaspi_notifications_space_size);

#pragma GCC visibility pop
