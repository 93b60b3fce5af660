// libfabric itself, loaded at run time, and owners for its objects.
#pragma once

#include <rdma/fabric.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gasket::ofi {

// The oldest interface that has all that we use. Later libraries, 2.x too, still serve it.
inline constexpr std::uint32_t kApiVersion = FI_VERSION(1, 9);

// The functions that libfabric exports. All the others are inline calls through its objects.
struct Library {
  decltype(&fi_getinfo) getinfo;
  decltype(&fi_freeinfo) freeinfo;
  decltype(&fi_dupinfo) dupinfo;
  decltype(&fi_fabric) fabric;
  decltype(&fi_strerror) strerror;
  decltype(&fi_version) version;
};

// Loads it at the first call, for good. Throws Error.
const Library& library();

struct InfoDeleter {
  void operator()(fi_info* info) const { library().freeinfo(info); }
};
using Info = std::unique_ptr<fi_info, InfoDeleter>;

// One entry of a list, or with null an empty one.
Info copy_of(const fi_info* info);

struct FidCloser {
  template <typename Object>
  void operator()(Object* object) const {
    fi_close(&object->fid);
  }
};
template <typename Object>
using Fid = std::unique_ptr<Object, FidCloser>;

// `code` is one of libfabric's, of either sign.
std::string error_text(long code);

// Throws "libfabric cannot ACTION: the text of `result`" unless that is 0.
void require(long result, std::string_view action);

// Owns what `open(&object)` makes.
template <typename Object, typename Open>
Fid<Object> open_fid(std::string_view action, Open open) {
  Object* object = nullptr;
  require(open(&object), action);
  return Fid<Object>(object);
}

}  // namespace gasket::ofi
