#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "runtime/base/mapping.h"
#include "runtime/plugin/transport.h"
#include "transports/ofi/domain.h"
#include "transports/ofi/traits.h"

namespace gasket::ofi {

struct Link;

// Something that the provider holds until it completes.
struct Request {
  enum class Kind : std::uint8_t { idle, receive, received, send, write, read, fence };

  fi_context2 context;  // the provider's scratch space; first, so a completion leads back here
  Kind kind = Kind::idle;
  std::uint16_t epoch = 0;
  Lane lane = 0;
  std::size_t size = 0;  // the bytes received, or the cookies in use
  Endpoint* endpoint = nullptr;
  Link* link = nullptr;
  std::array<Cookie, kMostParts> cookies{};
  std::byte* buffer = nullptr;
  void* descriptor = nullptr;  // of `buffer`
};

// Grows to the most requests ever under way. Each has a buffer, which costs no memory until used.
class RequestPool {
 public:
  RequestPool(Domain& domain, std::size_t buffer_size)
      : domain_(domain), buffer_size_(buffer_size) {}

  // Throws Error.
  void grow();

  // Null if there is no memory for another.
  Request* take(Request::Kind kind) {
    if (idle_.empty() && !try_to_grow()) return nullptr;
    Request* request = idle_.back();
    idle_.pop_back();
    request->kind = kind;
    return request;
  }
  void give_back(Request& request) {
    request.kind = Request::Kind::idle;
    idle_.push_back(&request);
  }

  // When a connection breaks, a provider may report a request twice. The second report must find
  // it idle, so the one just given back is made the last to be used again.
  void rest_latest() { std::rotate(idle_.begin(), idle_.end() - 1, idle_.end()); }

  // An error's context need not be ours: providers report their internal transfers too.
  Request* find(const void* context) const;

 private:
  struct Chunk {
    Mapping buffers;
    Registration registration;
    std::array<Request, 64> requests;
  };

  bool try_to_grow();

  Domain& domain_;
  std::size_t buffer_size_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Request*> idle_;
};

}  // namespace gasket::ofi
