// Opening the transport, and the life of a link. Two ranks exchange addresses over the control
// channel when one first posts to the other: a request, then an address each way.
#include <algorithm>

#include "runtime/base/text.h"
#include "transports/ofi/ofi_transport.h"
#include "transports/ofi/sockets.h"

namespace gasket::ofi {
namespace {

// The first byte of a control message.
enum class Subject : std::uint8_t { address_wanted, address, calling_address, failure };

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::chrono::seconds kTimeForGreeting{1};

// In failure timeouts. TCP doubles its pauses, so its next try may come that long after an outage.
constexpr int kTimeToConnect = 3;

}  // namespace

OfiTransport::OfiTransport(TransportContext& context)
    : context_(context),
      provider_(context.services()),
      traits_(provider_.info()),
      greets_(traits_.over_tcp && provider_.name() != "sockets"),
      inject_size_(std::min(provider_.info().tx_attr->inject_size, kLongestInject)),
      rank_(std::uint16_t(context.rank())),
      proof_(context.job_token()[0]),
      interfaces_(context.services().text_setting("GASPI_INTERFACE")),
      connect_limit_(kTimeToConnect *
                     context.services().number_setting("GASPI_FAILURE_TIMEOUT").value()),
      domain_(provider_.info()),
      requests_(domain_, traits_.buffer_size),
      links_(context.size()) {
  if (traits_.over_tcp) {
    fence_registration_ = domain_.register_range(reinterpret_cast<std::byte*>(&fence_word_),
                                                 sizeof fence_word_, FI_REMOTE_READ);
  }
  if (!traits_.over_ip) {
    endpoints_.emplace("", domain_.open_endpoint(provider_.info()));
  } else if (!context.spans_hosts()) {
    endpoint_at(kLoopback);
  }
  requests_.grow();
  poll();
  context.services().log(LogLevel::info, provider_.describe());
}

Link& OfiTransport::link_to(Rank peer) {
  std::unique_ptr<Link>& link = links_[peer];
  if (!link) link = std::make_unique<Link>(peer);
  return *link;
}

// When both ends connect at once, `net` may take a message on the connection that it then closes.
// So over TCP the lower rank connects, with a header, and the other waits for that greeting.
bool OfiTransport::is_open(const Link& link) const {
  return link.has_address() && (!greets_ || rank_ <= link.peer || link.outgoing.is_greeted);
}

bool OfiTransport::is_usable(Link& link) {
  if (link.outgoing.failed) return false;
  if (link.outgoing.owes_greeting) link.outgoing.owes_greeting = !transmit(link, {});
  if (is_open(link)) return !link.outgoing.owes_greeting;
  // A greeting may be lost with a connection that has broken.
  const Clock::time_point now = Clock::now();
  const bool has_asked = link.outgoing.asked_at != Clock::time_point();
  if (!has_asked || (link.has_address() && now - link.outgoing.asked_at >= kTimeForGreeting)) {
    link.outgoing.asked_at = now;
    context_.send_control(link.peer, bytes_of(Subject::address_wanted));
  }
  return false;
}

Endpoint& OfiTransport::endpoint_at(const std::string& address) {
  auto found = endpoints_.find(address);
  if (found == endpoints_.end()) {
    found = endpoints_.emplace(address, domain_.open_endpoint(*provider_.info_at(address))).first;
    post_receives(found->second);
  }
  return found->second;
}

// Over IP, the address on which the sender has just reached us.
Endpoint& OfiTransport::endpoint_towards(const ControlMessage& message) {
  if (!traits_.over_ip) return endpoints_.begin()->second;
  const auto address = IpAddress::of(reinterpret_cast<const sockaddr*>(&message.local_address));
  if (!address) return endpoint_at(kLoopback);
  if (interfaces_.empty()) return endpoint_at(address->digits());
  const std::vector<IpAddress> allowed = interfaces_.addresses();
  return endpoint_at((std::ranges::contains(allowed, *address) ? *address : allowed[0]).digits());
}

void OfiTransport::send_address(const Link& link) {
  ByteWriter writer;
  writer.put(Subject::address).put_text(provider_.name());
  writer.put_bytes(link.endpoint->name()).put(fence_registration_.remote);
  context_.send_control(link.peer, writer.view());
}

// So that the peer can tell this rank's connection from those of others on this host.
void OfiTransport::send_calling_address(const Link& link) {
  const bool was_called = greets_ && rank_ > link.peer && link.outgoing.stream.epoch == 0;
  if (!traits_.over_tcp || was_called) return;
  const Bytes address = local_address_towards(link.listening_address);
  if (address.empty()) return;
  context_.send_control(link.peer,
                        ByteWriter().put(Subject::calling_address).put_raw(address).view());
}

void OfiTransport::take_address(Link& link, ByteReader& reader) {
  if (const std::string provider = reader.get_text(); provider != provider_.name()) {
    throw Error(Status::bad_environment,
                text("rank {} uses provider {} and rank {} uses {}; set GASPI_OFI_PROVIDER",
                     link.peer, provider, rank_, provider_.name()));
  }
  if (link.has_address()) return;
  const ByteView name = reader.get_bytes();
  link.address = link.endpoint->resolve(name);
  link.listening_address.assign(name.begin(), name.end());
  link.fence_word = reader.get<RemoteKey>();
  ++counters_.connections;
}

void OfiTransport::handle_control(ControlMessage message) {
  ByteReader reader(message.bytes);
  const auto subject = reader.get<Subject>();
  const std::lock_guard guard(lock_);
  Link& link = link_to(message.sender);
  if (subject == Subject::failure) {
    const bool is_current = reader.get<std::uint16_t>() == link.outgoing.stream.epoch;
    if (is_current || !link.has_address()) fail(link, reader.get_text());
    return;
  }
  if (subject == Subject::calling_address) {
    return link.calling_address.assign(reader.rest().begin(), reader.rest().end());
  }
  try {
    const bool is_first_contact = link.endpoint == nullptr;
    if (is_first_contact) link.endpoint = &endpoint_towards(message);
    if (is_first_contact || subject == Subject::address_wanted) send_address(link);
    if (subject == Subject::address) take_address(link, reader);
    if (greets_ && rank_ < link.peer && link.has_address()) {
      link.outgoing.owes_greeting = true;
      list_as_owed(link);
    }
  } catch (const Error& error) {
    fail_both_ends(link, 0, error.what());
  }
  context_.wake();
}

void OfiTransport::fail(Link& link, std::string_view cause) {
  if (std::exchange(link.outgoing.failed, true)) return;
  abandon_flushes(link);
  failures_.push_back({link.peer, text("ofi, provider {}, to rank {} on {}: {}", provider_.name(),
                                       link.peer, context_.host_name(link.peer), cause)});
  context_.wake();
}

// For an error of the completion queue or an endpoint, which names no peer.
void OfiTransport::fail_all(long error) {
  for (const std::unique_ptr<Link>& link : links_) {
    if (link) fail(*link, error_text(error));
  }
}

void OfiTransport::fail_both_ends(Link& link, std::uint16_t peer_epoch, std::string_view cause) {
  context_.send_control(link.peer,
                        ByteWriter().put(Subject::failure).put(peer_epoch).put_text(cause).view());
  fail(link, cause);
}

void OfiTransport::abandon_flushes(Link& link) {
  for (const Link::Flush& flush : link.flushes) context_.completed(flush.cookie, false);
  link.flushes.clear();
}

// An unconnected endpoint cannot close one connection, so the address stays. The provider connects
// again if it has to, and the new epoch tells the peer to expect nothing of the old one.
void OfiTransport::reset(Rank peer) {
  const std::lock_guard guard(lock_);
  Link* link = find_link(peer);
  if (link == nullptr) return;
  abandon_flushes(*link);
  std::erase_if(failures_, [&](const Failure& failure) { return failure.peer == peer; });
  std::erase(owed_, link);
  link->listed_as_owed = false;
  const std::uint16_t epoch = link->outgoing.stream.epoch + 1;
  link->given_up = true;
  link->outgoing = {};
  link->outgoing.stream.epoch = epoch;
}

Transport::Counters OfiTransport::counters() const {
  const std::lock_guard guard(lock_);
  return counters_;
}

}  // namespace gasket::ofi
