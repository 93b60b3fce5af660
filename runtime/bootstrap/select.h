#pragma once

#include <memory>

#include "runtime/plugin/bootstrap.h"
#include "runtime/plugin/loader.h"

namespace gasket {

// Whether a launcher that Gasket can talk to has started this process.
bool has_launcher();

// Opens the bootstrap that GASPI_BOOTSTRAP names, or else the one for this process's launcher, and
// loads no other. Throws Error(Status::bad_environment) under a launcher that none can talk to.
std::unique_ptr<Bootstrap> open_bootstrap(const PluginLoader& loader, Services& services);

}  // namespace gasket
