#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

#include "layers/trace/call.h"
#include "layers/trace/environment.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

void* find_function(const char* name) noexcept {
  if (void* address = ::dlsym(RTLD_DEFAULT, name)) return address;

  // An interpreter loads its modules, and so their libraries, outside the global scope.
  for (const std::string& path : loaded_libraries()) {
    void* const library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    // The handle is kept, so that the address stays valid.
    if (void* address = ::dlsym(library, name)) return address;
    ::dlclose(library);
  }

  static std::atomic_flag warned;
  if (!warned.test_and_set()) warn(text("no loaded library has {}, so the call fails", name));
  return nullptr;
}

}  // namespace gasket::trace
