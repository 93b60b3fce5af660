// The parts of gaspi_info's output, each a run of whole lines.
#pragma once

#include <string>

#include "runtime/config/settings.h"
#include "runtime/plugin/loader.h"

namespace gasket::info {

std::string version_report();
std::string plugin_report(const PluginLoader& loader);
std::string settings_report(const Settings& settings);

// The names of the transports that can work here, the best first.
std::string transport_list(const PluginLoader& loader);

// A setting's choices or range. Empty if it takes any text.
std::string accepted_values(const Setting& setting);

}  // namespace gasket::info
