// Registering memory, and taking it back.
#include <rdma/fi_rma.h>

#include <algorithm>

#include "transports/ofi/ofi_transport.h"
#include "transports/ofi/sockets.h"

namespace gasket::ofi {
namespace {

// Only a peer that is stopped or cut off takes this long, and it is waited for once. The core keeps
// the memory for it.
constexpr std::chrono::seconds kFenceLimit{2};

}  // namespace

OfiLocalMemory::OfiLocalMemory(OfiTransport& transport, const MemoryRange& memory,
                               Registration registered)
    : owner(transport), range(memory), registration(std::move(registered)) {
  key = ByteWriter().put(registration.remote).take();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only loading libfabric throws, and that is done
OfiLocalMemory::~OfiLocalMemory() { owner.deregister(*this); }

Bytes OfiLocalMemory::key_for(Rank peer) const {
  return ByteWriter().put(owner.key_for(*this, peer)).take();
}

std::unique_ptr<LocalMemory> OfiTransport::register_memory(const MemoryRange& range) {
  // The program may reuse its memory at once, and nothing can stop a transfer that has begun.
  if (range.is_bound && traits_.over_tcp) return nullptr;
  const std::lock_guard guard(lock_);
  return std::make_unique<OfiLocalMemory>(
      *this, range,
      domain_.register_range(range.base, range.size,
                             FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE));
}

RemoteKey OfiTransport::key_for(const OfiLocalMemory& memory, Rank peer) {
  if (!traits_.over_tcp) return memory.registration.remote;
  const std::lock_guard guard(lock_);
  Registration& registration = peer_registrations_[{&memory, peer}];
  if (!registration.handle) {
    registration = domain_.register_range(memory.range.base, memory.range.size,
                                          FI_REMOTE_READ | FI_REMOTE_WRITE);
  }
  return registration.remote;
}

// The keys keep out the transfers that have not begun, also on a new connection.
void OfiTransport::revoke_access(Rank peer) {
  const std::lock_guard guard(lock_);
  std::erase_if(peer_registrations_, [&](const auto& entry) { return entry.first.second == peer; });
  const Link* link = find_link(peer);
  if (!traits_.over_tcp || link == nullptr || !link->has_address()) return;
  abort_connections({}, link->listening_address);
  abort_connections(link->endpoint->name(), link->calling_address);
}

std::unique_ptr<RemoteMemory> OfiTransport::attach(Rank, ByteView key, FileDescriptor) {
  auto memory = std::make_unique<OfiRemoteMemory>();
  memory->remote = ByteReader(key).get<RemoteKey>();
  return memory;
}

// Over TCP the key is checked when a transfer begins, and one that has begun goes on without it.
// A read queues up behind such transfers in both directions, so its end is theirs too.
void OfiTransport::deregister(OfiLocalMemory& memory) {
  std::unique_lock guard(lock_);
  memory.registration.handle.reset();
  peer_registrations_.erase(peer_registrations_.lower_bound({&memory, 0}),
                            peer_registrations_.upper_bound({&memory, kMaxRanks}));
  if (!traits_.over_tcp) return;

  poll();  // for the greeting that a peer's first transfer comes behind
  std::vector<const Link*> fenced;
  for (const std::unique_ptr<Link>& link : links_) {
    if (link && start_fence(*link)) fenced.push_back(link.get());
  }
  const Deadline deadline(kFenceLimit);
  const auto is_awaited = [](const Link* link) { return link->fencing && !link->given_up; };
  while (std::ranges::any_of(fenced, is_awaited) && !deadline.passed()) {
    poll();
    guard.unlock();
    ::sched_yield();
    guard.lock();
  }
  if (!fenced.empty()) poll_soon();
}

// A provider that refuses the read has no connection, and so no transfer under way.
bool OfiTransport::start_fence(Link& link) {
  if (!is_open(link) || link.fencing || link.given_up) return false;
  Request* request = requests_.take(Request::Kind::fence);
  if (request == nullptr) return false;
  request->link = &link;
  link.fencing =
      fi_read(link.endpoint->handle.get(), request->buffer, sizeof fence_word_, request->descriptor,
              link.address, link.fence_word.base, link.fence_word.key, request) == 0;
  if (!link.fencing) {
    requests_.give_back(*request);
    return false;
  }
  count_post(request);
  return true;
}

}  // namespace gasket::ofi
