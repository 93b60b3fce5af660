#include "transports/ofi/domain.h"

#include <rdma/fi_cm.h>
#include <sys/random.h>

#include <cerrno>
#include <cstring>

#include "runtime/base/blocked_signals.h"
#include "runtime/base/text.h"

namespace gasket::ofi {
namespace {

constexpr std::size_t kCompletionQueueSize = 4096;
constexpr std::size_t kLongestName = 256;

// When a client closes a connection before it has said anything, the TCP providers of 1.17 look at
// errno. An old EAGAIN there makes them forget the socket without closing it.
void forget_errno() { errno = 0; }

}  // namespace

Bytes Endpoint::name() const {
  Bytes bytes(kLongestName);
  std::size_t size = bytes.size();
  require(fi_getname(&handle->fid, bytes.data(), &size), "name an endpoint");
  bytes.resize(size);
  return bytes;
}

fi_addr_t Endpoint::resolve(ByteView peer_name) const {
  // The provider decides how much it reads, and wants it aligned. For FI_ADDR_STR the manual asks
  // for a pointer to the string, but `shm`, the provider that defaults to it, reads the string.
  Bytes padded(peer_name.begin(), peer_name.end());
  padded.resize(kLongestName);
  fi_addr_t address = FI_ADDR_NOTAVAIL;
  const int inserted = fi_av_insert(peers.get(), padded.data(), 1, &address, 0, nullptr);
  if (inserted != 1) require(inserted < 0 ? inserted : -FI_EADDRNOTAVAIL, "use a peer's address");
  return address;
}

Domain::Domain(const fi_info& info)
    : info_(copy_of(&info)), leaks_(std::string_view(info.fabric_attr->prov_name) == "net") {
  const BlockedSignals blocked;  // for the threads that a provider starts
  fabric_ = open_fid<fid_fabric>("open its fabric", [&](auto made) {
    return library().fabric(info_->fabric_attr, made, nullptr);
  });
  domain_ = open_fid<fid_domain>("open its domain", [&](auto made) {
    return fi_domain(fabric_.get(), info_.get(), made, nullptr);
  });
  open_completion_queue();
}

void Domain::open_completion_queue() {
  fi_cq_attr attributes{};
  attributes.size = kCompletionQueueSize;
  attributes.format = FI_CQ_FORMAT_DATA;
  attributes.wait_obj = FI_WAIT_FD;

  // The fi_trywait of `net` leaves the descriptor readable for good. A wait set clears it.
  if (std::strcmp(info_->fabric_attr->prov_name, "net") == 0) {
    fi_wait_attr wait_attributes{FI_WAIT_FD, 0};
    wait_set_ = open_fid<fid_wait>("open a wait set", [&](auto made) {
      return fi_wait_open(fabric_.get(), &wait_attributes, made);
    });
    attributes.wait_obj = FI_WAIT_SET;
    attributes.wait_set = wait_set_.get();
  }
  completions_ = open_fid<fid_cq>("open a completion queue", [&](auto made) {
    if (fi_cq_open(domain_.get(), &attributes, made, nullptr) == 0) return 0;
    attributes.wait_obj = FI_WAIT_NONE;  // some providers can only be polled
    return fi_cq_open(domain_.get(), &attributes, made, nullptr);
  });
  fid* waitable = wait_set_ ? &wait_set_->fid : &completions_->fid;
  if (attributes.wait_obj == FI_WAIT_NONE || fi_control(waitable, FI_GETWAIT, &descriptor_) != 0) {
    descriptor_ = -1;
  }
}

Endpoint Domain::open_endpoint(const fi_info& info) {
  const BlockedSignals blocked;  // for the threads that a provider starts
  const IgnoredLeaks ignored = ignore_leaks();
  Endpoint endpoint;
  fi_av_attr attributes{};
  attributes.type = FI_AV_TABLE;
  endpoint.peers = open_fid<fid_av>("open an address vector", [&](auto made) {
    return fi_av_open(domain_.get(), &attributes, made, nullptr);
  });
  endpoint.handle = open_fid<fid_ep>("open an endpoint", [&](auto made) {
    return fi_endpoint(domain_.get(), copy_of(&info).get(), made, nullptr);
  });
  fid_ep* handle = endpoint.handle.get();
  require(fi_ep_bind(handle, &endpoint.peers->fid, 0), "bind an address vector");
  require(fi_ep_bind(handle, &completions_->fid, FI_TRANSMIT | FI_RECV), "bind a completion queue");
  require(fi_enable(handle), "enable an endpoint");
  if (first_endpoint_ == nullptr) first_endpoint_ = handle;
  return endpoint;
}

std::uint64_t Domain::random_key() const {
  std::uint64_t key = 0;
  checked(::getrandom(&key, sizeof key, 0), "cannot draw a memory key");
  const std::size_t bytes = info_->domain_attr->mr_key_size;
  return bytes < sizeof key ? key & ((std::uint64_t(1) << 8 * bytes) - 1) : key;
}

Registration Domain::register_range(std::byte* base, std::size_t size, std::uint64_t access) {
  Registration registration;
  const std::string action = text("register {} bytes (ulimit -l may be too low)", size);
  registration.handle = open_fid<fid_mr>(action, [&](auto made) {
    int result = -FI_ENOKEY;
    for (int attempt = 0; attempt < 16 && result == -FI_ENOKEY; ++attempt) {  // a short key in use
      const std::uint64_t key = has_mode(FI_MR_PROV_KEY) ? 0 : random_key();
      result = fi_mr_reg(domain_.get(), base, size, access, 0, key, 0, made, nullptr);
    }
    return result;
  });
  fid_mr* handle = registration.handle.get();
  if (has_mode(FI_MR_ENDPOINT)) {
    require(fi_mr_bind(handle, &first_endpoint_->fid, 0), "bind memory to an endpoint");
    require(fi_mr_enable(handle), "enable registered memory");
  }
  registration.descriptor = fi_mr_desc(handle);
  registration.remote = {fi_mr_key(handle),
                         has_mode(FI_MR_VIRT_ADDR) ? reinterpret_cast<std::uintptr_t>(base) : 0};
  const bool is_remote = (access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) != 0;
  if (is_remote && registration.remote.key == FI_KEY_NOTAVAIL) require(-FI_ENOKEY, action);
  return registration;
}

ssize_t Domain::read_completions(std::span<fi_cq_data_entry> entries) {
  const IgnoredLeaks ignored = ignore_leaks();
  forget_errno();
  return fi_cq_read(completions_.get(), entries.data(), entries.size());
}

std::optional<fi_cq_err_entry> Domain::read_error() {
  fi_cq_err_entry entry{};
  if (fi_cq_readerr(completions_.get(), &entry, 0) != 1) return std::nullopt;
  return entry;
}

bool Domain::prepare_to_sleep() {
  if (descriptor_ < 0) return false;
  const IgnoredLeaks ignored = ignore_leaks();
  forget_errno();
  if (wait_set_) return fi_wait(wait_set_.get(), 0) == -FI_ETIMEDOUT;
  fid* queue = &completions_->fid;
  return fi_trywait(fabric_.get(), &queue, 1) == FI_SUCCESS;
}

}  // namespace gasket::ofi
