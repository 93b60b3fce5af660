#include "runtime/plugin/location.h"

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <filesystem>
#include <vector>

namespace gasket {

// packaging/install-tree writes PREFIX/lib64 into this section of the static libraries. The
// variable has external linkage and is not const, so that the compiler cannot take it for empty.
[[gnu::section("gasket_library_folder")]] char recorded_library_folder[PATH_MAX] = "";

namespace {

using Path = std::filesystem::path;

// The program or shared library that holds this code.
link_map* own_object() {
  Dl_info symbol;
  link_map* object = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&installed_plugin_folder), &symbol,
            reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object;
}

// Where the libraries are if `object` is itself part of the installed tree.
Path own_library_folder(link_map* object) {
  std::error_code ignored;
  if (object == nullptr || object->l_name[0] == '\0') {
    return canonical(Path("/proc/self/exe"), ignored).parent_path().parent_path() / "lib64";
  }
  // The name may be relative to a working directory that the program has left.
  char origin[PATH_MAX] = "";
  ::dlinfo(object, RTLD_DI_ORIGIN, origin);
  return canonical(origin / Path(object->l_name).filename(), ignored).parent_path();
}

// Where the dynamic linker would look for libGPI2: LD_LIBRARY_PATH, the run path, the system.
std::vector<Path> library_search_path(link_map* object) {
  Dl_serinfo size;
  if (object == nullptr || ::dlinfo(object, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (::dlinfo(object, RTLD_DI_SERINFO, buffer.data()) != 0) return {};
  std::vector<Path> folders;
  folders.reserve(size.dls_cnt);
  const Dl_serpath* entries = buffer[0].dls_serpath;
  for (unsigned index = 0; index < size.dls_cnt; ++index) {
    folders.emplace_back(entries[index].dls_name);
  }
  return folders;
}

bool holds_plugins(const Path& library_folder) {
  std::error_code unreadable;
  return exists(library_folder / "gasket" / "transport_shm.so", unreadable);
}

}  // namespace

std::string installed_plugin_folder() {
  link_map* object = own_object();
  const Path own = own_library_folder(object);
  if (holds_plugins(own)) return own / "gasket";

  // This is the static library, inside a program that may lie anywhere. Plugins of the tree that
  // it was linked from suit it best.
  const Path recorded = recorded_library_folder;
  if (!recorded.empty() && holds_plugins(recorded)) return recorded / "gasket";
  for (const Path& folder : library_search_path(object)) {
    if (holds_plugins(folder)) return folder / "gasket";
  }
  return (recorded.empty() ? own : recorded) / "gasket";
}

}  // namespace gasket
