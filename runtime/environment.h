#pragma once

#include <memory>

#include "runtime/config/core_services.h"
#include "runtime/plugin/bootstrap.h"
#include "runtime/plugin/loader.h"

namespace gasket {

// What a rank has before it knows its job.
struct Environment {
  explicit Environment(DevicePreferences preferences) : services(preferences), loader(services) {}

  CoreServices services;
  PluginLoader loader;
  std::unique_ptr<Bootstrap> bootstrap;
};

}  // namespace gasket
