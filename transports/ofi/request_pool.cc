#include "transports/ofi/request_pool.h"

#include "runtime/base/spin_lock.h"

namespace gasket::ofi {

void RequestPool::grow() {
  auto chunk = std::make_unique<Chunk>();
  // Not a power of two, or all headers would compete for one set of the cache.
  const std::size_t stride = round_up(buffer_size_, kCacheSeparation) + kCacheSeparation;
  chunk->buffers = Mapping::anonymous(chunk->requests.size() * stride);
  if (domain_.needs_local_registration()) {
    chunk->registration = domain_.register_range(chunk->buffers.data(), chunk->buffers.size(),
                                                 FI_SEND | FI_RECV | FI_READ);
  }
  idle_.reserve((chunks_.size() + 1) * chunk->requests.size());
  Chunk& added = *chunks_.emplace_back(std::move(chunk));
  std::byte* buffer = added.buffers.data();
  for (Request& request : added.requests) {
    request.buffer = buffer;
    request.descriptor = added.registration.descriptor;
    idle_.push_back(&request);
    buffer += stride;
  }
}

bool RequestPool::try_to_grow() {
  try {
    grow();
    return true;
  } catch (const std::exception&) {
    return false;  // the caller goes on when a request comes back
  }
}

Request* RequestPool::find(const void* context) const {
  for (const auto& chunk : chunks_) {
    for (Request& request : chunk->requests) {
      if (&request == context) return &request;
    }
  }
  return nullptr;
}

}  // namespace gasket::ofi
