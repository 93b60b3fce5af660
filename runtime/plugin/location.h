#pragma once

#include <string>

namespace gasket {

// PREFIX/lib64/gasket, wherever the tree has been moved.
std::string installed_plugin_folder();

}  // namespace gasket
