#pragma once

#include <string>

#include "api/export.h"
#include "runtime/config/limits.h"
#include "runtime/plugin/component.h"

namespace gasket {

gaspi_config_t current_config();

// From gaspi_proc_init to gaspi_proc_term, gaspi_config_set is refused.
void freeze_config(bool frozen);

Limits limits_of(const gaspi_config_t& config);
DevicePreferences device_preferences_of(const gaspi_config_t& config);

// The transport that `config.network` stands for; empty for the best one.
std::string preferred_network_of(const gaspi_config_t& config);

}  // namespace gasket
