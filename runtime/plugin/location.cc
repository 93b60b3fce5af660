#include "runtime/plugin/location.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace gasket {

std::string installed_plugin_folder() {
  Dl_info symbol;
  link_map* object = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&installed_plugin_folder), &symbol,
            reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool in_program = object == nullptr || object->l_name[0] == '\0';
  std::error_code ignored;
  const auto folder =
      std::filesystem::canonical(in_program ? "/proc/self/exe" : object->l_name, ignored)
          .parent_path();
  return (in_program ? folder.parent_path() / "lib64" : folder) / "gasket";
}

}  // namespace gasket
