// The data path, outwards.
#include <rdma/fi_rma.h>

#include <bit>
#include <cstring>

#include "runtime/base/text.h"
#include "transports/ofi/ofi_transport.h"

namespace gasket::ofi {
namespace {

// For one peer, so that a slow or dead one cannot use up the provider's queue or our memory.
constexpr unsigned kMostRequests = 64;
constexpr std::size_t kMostFlushes = 1024;

// If a connection breaks, only later traffic reveals it, so a rank that only waits sends some.
constexpr std::chrono::milliseconds kProbeInterval{250};

// Shorter than the 400 µs after which the target's service thread takes over from an idle waiter.
constexpr std::chrono::microseconds kNudgeInterval{300};

}  // namespace

std::size_t OfiTransport::post(Lane lane, Rank peer, std::span<const Operation> operations,
                               const Message& trailer) {
  const std::lock_guard guard(lock_);
  Link& link = link_to(peer);
  if (!is_usable(link)) return 0;
  std::size_t count = 0;
  while (count < operations.size()) {
    const std::size_t started = start(link, lane, operations.subspan(count));
    if (started == 0) return count;
    count += started;
  }
  return !trailer.empty() && send_message(link, trailer) ? count + 1 : count;
}

void OfiTransport::request_completion(Lane, Rank peer) {
  const std::lock_guard guard(lock_);
  Link* link = find_link(peer);
  if (link != nullptr && is_usable(*link)) probe_if_overdue(*link);
}

// Returns how many of the first operations it has started.
std::size_t OfiTransport::start(Link& link, Lane lane, std::span<const Operation> operations) {
  const Operation& first = operations.front();
  if (first.opcode == Opcode::flush) return start_flush(link, lane, first.cookie) ? 1 : 0;

  // Reads share a request where the provider allows, which over TCP saves system calls.
  std::size_t count = 1;
  for (std::size_t bytes = first.size; first.opcode == Opcode::read && count < operations.size();
       ++count) {
    bytes += operations[count].size;
    if (count == traits_.most_parts || operations[count].opcode != Opcode::read ||
        bytes > traits_.capabilities.max_transfer) {
      break;
    }
  }
  return start_transfer(link, lane, operations.first(count)) ? count : 0;
}

bool OfiTransport::start_transfer(Link& link, Lane lane, std::span<const Operation> parts) {
  const bool is_write = parts.front().opcode == Opcode::write;
  Request* request = take_request(link, is_write ? Request::Kind::write : Request::Kind::read);
  if (request == nullptr) return false;
  request->size = parts.size();
  request->lane = lane;

  iovec here[kMostParts];
  void* descriptors[kMostParts];
  fi_rma_iov there[kMostParts];
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Operation& part = parts[index];
    const RemoteKey& remote = static_cast<const OfiRemoteMemory*>(part.remote_memory)->remote;
    request->cookies[index] = part.cookie;
    here[index] = {part.local, part.size};
    descriptors[index] =
        static_cast<const OfiLocalMemory*>(part.local_memory)->registration.descriptor;
    there[index] = {remote.base + part.remote_offset, part.size, remote.key};
  }
  fi_msg_rma transfer{here,  descriptors,  parts.size(), link.address,
                      there, parts.size(), request,      0};

  const bool is_stamped = is_write && traits_.stamps_writes;
  std::uint64_t flags = FI_COMPLETION;
  if (is_write) flags |= traits_.write_completion;
  if (is_stamped) {
    flags |= FI_REMOTE_CQ_DATA;
    transfer.data = std::bit_cast<std::uint64_t>(
        WriteStamp{std::uint32_t(proof_), rank_, link.outgoing.stream.epoch});
  }
  const IgnoredLeaks ignored = domain_.ignore_leaks();
  const auto post_transfer = is_write ? fi_writemsg : fi_readmsg;
  if (!accepted(link, post_transfer(link.endpoint->handle.get(), &transfer, flags), request)) {
    return false;
  }
  if (is_write) ++link.outgoing.writes[lane];
  if (is_stamped) {
    ++link.outgoing.stream.writes;
  } else {
    keep_target_polling(link);
  }
  return true;
}

// The target's provider serves the transfer without a completion there. A thread that waits at the
// target would think itself idle, and leave the work to one that has to be woken each time.
void OfiTransport::keep_target_polling(Link& link) {
  if (!traits_.over_ip) return;
  const Clock::time_point now = Clock::now();
  if (now - link.last_nudge >= kNudgeInterval && transmit(link, {})) link.last_nudge = now;
}

bool OfiTransport::start_flush(Link& link, Lane lane, Cookie cookie) {
  if (traits_.confirms_writes && link.outgoing.writes[lane] != 0) return false;
  if (link.flushes.size() == kMostFlushes || !send_probe(link)) return false;
  link.flushes.push_back({cookie, link.outgoing.stream.probe});
  return true;
}

bool OfiTransport::send_message(Link& link, const Message& message) {
  if (!link.outgoing.stream.has_credit()) {
    probe_if_overdue(link);
    return false;
  }
  if (!transmit(link, message)) return false;
  ++link.outgoing.stream.messages;
  return true;
}

bool OfiTransport::send_probe(Link& link) {
  ++link.outgoing.stream.probe;
  const bool is_sent = transmit(link, {});
  if (!is_sent) --link.outgoing.stream.probe;
  return is_sent;
}

// Since the first such question after the provider last accepted something.
Clock::duration OfiTransport::time_waited(Link& link) {
  const Clock::time_point now = clock_.now();
  if (link.outgoing.waiting_since == Clock::time_point()) link.outgoing.waiting_since = now;
  return now - link.outgoing.waiting_since;
}

void OfiTransport::probe_if_overdue(Link& link) {
  if (time_waited(link) >= kProbeInterval) send_probe(link);
}

// Nothing follows the last message to reveal its loss, and only its receiver may be waiting for it.
void OfiTransport::probe_quiet_links() {
  const Clock::time_point now = Clock::now();
  if (now - last_look_ < kProbeInterval) return;
  last_look_ = now;
  for (const std::unique_ptr<Link>& link : links_) {
    if (!link) continue;
    const OutgoingStream& stream = link->outgoing.stream;
    const bool is_quiet =
        std::exchange(link->outgoing.messages_at_last_look, stream.messages) == stream.messages;
    if (is_quiet && stream.delivered != stream.messages && is_usable(*link)) send_probe(*link);
  }
}

bool OfiTransport::transmit(Link& link, const Message& message) {
  Header header{};
  header.proof = proof_;
  header.sender = rank_;
  link.outgoing.stream.describe(header);
  link.incoming.describe(header);
  const auto assemble = [&](std::byte* buffer) {
    for (const ByteView part : {bytes_of(header), message.head, message.tail}) {
      if (!part.empty()) std::memcpy(buffer, part.data(), part.size());
      buffer += part.size();
    }
  };

  fid_ep* endpoint = link.endpoint->handle.get();
  const std::size_t size = sizeof header + message.size();
  Request* request = nullptr;
  ssize_t result = 0;
  if (size <= inject_size_) {
    std::byte buffer[kLongestInject];
    assemble(buffer);
    const IgnoredLeaks ignored = domain_.ignore_leaks();
    result = fi_inject(endpoint, buffer, size, link.address);
  } else {
    request = take_request(link, Request::Kind::send);
    if (request == nullptr) return false;
    assemble(request->buffer);
    const iovec bytes{request->buffer, size};
    const fi_msg sent{&bytes, &request->descriptor, 1, link.address, request, 0};
    const IgnoredLeaks ignored = domain_.ignore_leaks();
    result = fi_sendmsg(endpoint, &sent, FI_INJECT_COMPLETE | FI_COMPLETION);
  }
  if (!accepted(link, result, request)) return false;
  link.incoming.answered();
  return true;
}

Request* OfiTransport::take_request(Link& link, Request::Kind kind) {
  if (link.outgoing.requests == kMostRequests) return nullptr;
  Request* request = requests_.take(kind);
  if (request == nullptr) {
    poll_soon();
    return nullptr;
  }
  request->link = &link;
  request->epoch = link.outgoing.stream.epoch;
  return request;
}

// Books the provider's answer to a post. `request` is null for an inject.
bool OfiTransport::accepted(Link& link, ssize_t result, Request* request) {
  Link::Outgoing& outgoing = link.outgoing;
  if (result == 0) {
    link.given_up = false;
    if (!std::exchange(outgoing.connected, true)) send_calling_address(link);
    outgoing.waiting_since = {};
    if (request != nullptr) ++outgoing.requests;
    count_post(request);
    return true;
  }
  if (request != nullptr) requests_.give_back(*request);
  if (result != -FI_EAGAIN) {
    fail(link, error_text(result));
    return false;
  }
  poll_soon();
  // A provider that cannot connect says only "try again".
  if (!outgoing.connected && time_waited(link) > connect_limit_) {
    fail(link, text("no connection after {} s; open the firewall between the hosts, or name "
                    "another interface in GASPI_INTERFACE",
                    connect_limit_.count()));
  }
  return false;
}

void OfiTransport::count_post(const Request* request) {
  ++counters_.posts;
  ++counters_.work_requests;
  if (request != nullptr) ++counters_.signalled;
}

// The descriptor does not announce that a provider which refused something is ready for it.
void OfiTransport::poll_soon() {
  needs_polling_ = true;
  if (std::exchange(armed_, false)) context_.wake();
}

}  // namespace gasket::ofi
