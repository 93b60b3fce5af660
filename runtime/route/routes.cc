#include "runtime/route/routes.h"

#include <algorithm>

#include "runtime/config/log.h"

namespace gasket {

Routes::Routes(const Job& job, Services& services, Progress& progress, Channel& channel,
               Membership& membership)
    : job_(job),
      services_(services),
      progress_(progress),
      channel_(channel),
      membership_(membership),
      self_(*this, Topic::count),
      local_(*this, Topic::local_transport),
      network_(*this, Topic::network_transport) {
  self_.adopt(std::make_unique<Loopback>(self_));
}

void Routes::open(const std::optional<Candidate>& local, const std::optional<Candidate>& network,
                  Inbound& inbound) {
  inbound_ = &inbound;
  const auto open_port = [&](const std::optional<Candidate>& candidate, Port& port, Topic topic) {
    if (!candidate) return;
    port.adopt(candidate->open<Transport>(port));
    Transport* transport = plugins_.emplace_back(port.route.transport);
    channel_.on(topic, [this, transport](ControlMessage message) {
      reserve_standard_descriptors();  // the transport's library may be about to connect
      if (!membership_.state(message.sender).gone()) transport->handle_control(std::move(message));
    });
  };
  open_port(local, local_, Topic::local_transport);
  open_port(network, network_, Topic::network_transport);
}

void Routes::close() {
  plugins_.clear();
  network_.adopt(nullptr);
  local_.adopt(nullptr);
}

Routes::Agreement Routes::proposal() const {
  Agreement proposal{network().capabilities.atomics, self_.route.capabilities.max_message};
  for (const Transport* transport : plugins_) {
    proposal.max_message = std::min(proposal.max_message, transport->capabilities().max_message);
  }
  return proposal;
}

void Routes::drain() const {
  if (is_in_handler()) return;
  for (Transport* transport : plugins_) transport->drain();
}

void Routes::revoke_access(Rank peer) {
  for (Transport* transport : plugins_) transport->revoke_access(peer);
}

void Routes::reset(Rank peer) {
  for (Transport* transport : plugins_) transport->reset(peer);
}

std::vector<int> Routes::descriptors() const {
  std::vector<int> descriptors;
  for (const Transport* transport : plugins_) {
    if (transport->descriptor() >= 0) descriptors.push_back(transport->descriptor());
  }
  return descriptors;
}

Transport::Counters Routes::counters() const {
  Transport::Counters total;
  for (const Transport* transport : plugins_) {
    const Transport::Counters counters = transport->counters();
    total.posts += counters.posts;
    total.work_requests += counters.work_requests;
    total.signalled += counters.signalled;
    total.connections += counters.connections;
  }
  return total;
}

inline Found Routes::Port::progress() {
  if (route.transport == nullptr || !route.transport->progress()) return Found::nothing;
  if (route.capabilities.announces_only_urgent && !took_urgent_.load(std::memory_order_relaxed)) {
    return Found::work;
  }
  took_urgent_.store(false, std::memory_order_relaxed);
  return Found::announced_work;
}

Found Routes::progress() {
  const bool from_self = static_cast<Loopback*>(self_.route.transport)->progress();
  const Found from_others = std::max(local_.progress(), network_.progress());
  return from_self ? Found::announced_work : from_others;
}

bool Routes::arm() {
  return self_.route.transport->arm() && std::ranges::all_of(plugins_, &Transport::arm);
}

void Routes::Port::adopt(std::unique_ptr<Transport> transport) {
  transport_ = std::move(transport);
  route = {transport_.get(), transport_ ? transport_->capabilities() : Capabilities()};
}

std::array<std::uint64_t, 2> Routes::Port::job_token() const {
  return ByteReader(bytes_of(sign(routes_.job_, "transport"))).get<std::array<std::uint64_t, 2>>();
}

void Routes::Port::send_control(Rank peer, ByteView bytes, FileDescriptor file) {
  routes_.channel_.send(peer, topic_, bytes, std::move(file));
}

void Routes::Port::wake() { routes_.progress_.attend(); }

void Routes::Port::completed(Cookie cookie, bool succeeded, std::uint64_t old_value) {
  routes_.inbound_->completed(cookie, succeeded, old_value);
}

void Routes::Port::received(Rank sender, ByteView message) {
  if (sender >= size() || routes_.membership_.state(sender).has(PeerState::kExcluded)) return;
  try {
    if (routes_.inbound_->received(sender, message)) {
      took_urgent_.store(true, std::memory_order_relaxed);
    }
  } catch (const std::exception& error) {
    link_failed(sender, error.what());
  }
}

void Routes::Port::received_immediate(std::uint64_t immediate) {
  routes_.inbound_->received_immediate(immediate);
}

void Routes::Port::link_failed(Rank peer, std::string_view reason) {
  routes_.membership_.suspect(peer, reason);
}

}  // namespace gasket
