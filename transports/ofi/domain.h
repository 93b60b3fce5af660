// This rank's libfabric objects. Not thread-safe.
#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include <optional>
#include <span>

#include "runtime/base/bytes.h"
#include "transports/ofi/ignored_leaks.h"
#include "transports/ofi/library.h"

namespace gasket::ofi {

// A reliable endpoint with the addresses of its peers.
struct Endpoint {
  // What a peer passes to `resolve`.
  Bytes name() const;
  fi_addr_t resolve(ByteView peer_name) const;

  Fid<fid_av> peers;
  Fid<fid_ep> handle;
  unsigned posted_receives = 0;
};

// How a peer names registered memory.
struct RemoteKey {
  std::uint64_t key;
  std::uint64_t base;  // the address of its first byte: 0 where the provider takes offsets
};

struct Registration {
  Fid<fid_mr> handle;
  void* descriptor = nullptr;
  RemoteKey remote{};
};

// The fabric, the domain, and one completion queue for all endpoints.
class Domain {
 public:
  explicit Domain(const fi_info& info);

  Endpoint open_endpoint(const fi_info& info);

  // `access` is a set of FI_SEND, FI_REMOTE_WRITE and the like.
  Registration register_range(std::byte* base, std::size_t size, std::uint64_t access);
  bool needs_local_registration() const { return has_mode(FI_MR_LOCAL); }

  // As fi_cq_read. These and `prepare_to_sleep` need an endpoint to be open.
  ssize_t read_completions(std::span<fi_cq_data_entry> entries);
  std::optional<fi_cq_err_entry> read_error();

  // Whether it is safe to sleep on `descriptor`, which is -1 if the provider has none.
  bool prepare_to_sleep();
  int descriptor() const { return descriptor_; }

  // `net` never frees the descriptions of its listener and of each connection, which any call on an
  // endpoint may make. Other providers are not excused, so an object that we forget is reported.
  IgnoredLeaks ignore_leaks() const { return IgnoredLeaks(leaks_); }

 private:
  bool has_mode(int bit) const { return (info_->domain_attr->mr_mode & bit) != 0; }
  void open_completion_queue();
  std::uint64_t random_key() const;

  Info info_;
  bool leaks_;
  Fid<fid_fabric> fabric_;
  Fid<fid_domain> domain_;
  Fid<fid_wait> wait_set_;
  Fid<fid_cq> completions_;
  int descriptor_ = -1;
  fid_ep* first_endpoint_ = nullptr;  // the only one, where memory is bound to an endpoint
};

}  // namespace gasket::ofi
