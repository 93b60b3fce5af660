#include "runtime/diagnosis/linked_calls.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

namespace gasket {
namespace {

// The names of all that an object imports and exports.
std::string_view dynamic_strings(const dl_phdr_info& object) {
  ElfW(Addr) address = 0;
  std::size_t size = 0;
  for (int index = 0; index < object.dlpi_phnum; ++index) {
    const auto& segment = object.dlpi_phdr[index];
    if (segment.p_type != PT_DYNAMIC) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) address = entry->d_un.d_ptr;
      if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
  }
  // The loader has not relocated a dynamic section that is read-only.
  if (address < object.dlpi_addr) address += object.dlpi_addr;
  return {reinterpret_cast<const char*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

bool is_part_of_gasket(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("libGPI2") || name.starts_with("libtagaspi.") ||
         name.starts_with("libgaspi_trace");
}

bool may_handle_failures(const dl_phdr_info& object) {
  if (is_part_of_gasket(object.dlpi_name)) return false;
  const std::string_view names = dynamic_strings(object);
  const auto has = [names](std::string_view name) {
    return ::memmem(names.data(), names.size(), name.data(), name.size()) != nullptr;
  };
  const bool is_executable = *object.dlpi_name == '\0';
  if (!is_executable && !has("gaspi_") && !has("gaspix_")) return false;
  return has("gaspi_state_vec_get") || has("tagaspix_failure_acknowledge") || has("dlsym") ||
         has("dlopen");
}

// Not so in a static program, or where an interpreter has loaded the library.
bool is_linked_dynamically() {
  const std::unique_ptr<void, int (*)(void*)> program(::dlopen(nullptr, RTLD_LAZY), ::dlclose);
  return program && ::dlsym(program.get(), "gaspi_state_vec_get") != nullptr;
}

}  // namespace

bool program_may_handle_failures() {
  const auto visit = [](dl_phdr_info* object, std::size_t, void*) {
    return int(may_handle_failures(*object));
  };
  return !is_linked_dynamically() || ::dl_iterate_phdr(visit, nullptr) != 0;
}

}  // namespace gasket
