#include "transports/ofi/library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::ofi {
namespace {

// Read while libfabric and the libraries behind it load, which is why the plugin does not link it.
// A value that the user has set stays.
constexpr std::pair<const char*, const char*> kEnvironment[] = {
    // The PSM libraries would take over the program's signal handlers.
    {"IPATH_NO_BACKTRACE", "1"},
    {"HFI_NO_BACKTRACE", "1"},
    // A cached registration would outlive its segment, and the cache patches the allocator.
    {"FI_MR_CACHE_MAX_COUNT", "0"},
    {"FI_MR_CACHE_MONITOR", "disabled"},
    // The thread of `sockets` would spin for 10 ms after each transfer, on a core that a rank
    // needs.
    {"FI_SOCKETS_PE_WAITTIME", "0"},
    // It connects inside the call that sends.
    {"FI_SOCKETS_MAX_CONN_RETRY", "1"},
    // RxM would fill 4096 buffers of 16 KiB, and let each new connection wait for 10 ms.
    {"FI_OFI_RXM_MSG_RX_SIZE", "128"},
    {"FI_OFI_RXM_CM_PROGRESS_INTERVAL", "500"},
    // It sizes the adapter's completion queue for full queues to this many peers, and 1024 are too
    // many for some adapters. With shared receives, 64 cover all that any job can have under way.
    {"FI_OFI_RXM_USE_SRX", "1"},
    {"FI_UNIVERSE_SIZE", "64"},
};

template <typename Function>
void find_symbol(void* handle, const char* name, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(handle, name));
  if (function == nullptr) throw Error(Status::device_failed, text("libfabric lacks {}", name));
}

Library load_library() {
  for (const auto& [name, value] : kEnvironment) ::setenv(name, value, /*overwrite=*/0);
  // Never closed: its providers leave threads and exit handlers behind.
  void* handle = ::dlopen("libfabric.so.1", RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(Status::device_failed, ::dlerror());
  Library functions{};
  find_symbol(handle, "fi_getinfo", functions.getinfo);
  find_symbol(handle, "fi_freeinfo", functions.freeinfo);
  find_symbol(handle, "fi_dupinfo", functions.dupinfo);
  find_symbol(handle, "fi_fabric", functions.fabric);
  find_symbol(handle, "fi_strerror", functions.strerror);
  find_symbol(handle, "fi_version", functions.version);
  return functions;
}

}  // namespace

const Library& library() {
  static const Library functions = load_library();
  return functions;
}

Info copy_of(const fi_info* info) {
  Info copy(library().dupinfo(info));
  if (!copy) throw std::bad_alloc();
  return copy;
}

std::string error_text(long code) { return library().strerror(int(std::abs(code))); }

void require(long result, std::string_view action) {
  if (result == 0) return;
  const Status status = result == -FI_ENOMEM   ? Status::out_of_memory
                        : result == -FI_EMFILE ? Status::too_many_files
                                               : Status::device_failed;
  throw Error(status, text("libfabric cannot {}: {}", action, error_text(result)));
}

}  // namespace gasket::ofi
