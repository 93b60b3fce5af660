#include "transports/roce/managed_connector.h"

#include <net/if.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/text.h"

namespace gasket::rc {
namespace {

using std::chrono::milliseconds;

// Many resolutions at once overflow the neighbour tables and the manager's queues, and time out.
constexpr std::size_t kMostCallsAtOnce = 32;
constexpr int kResolutionMilliseconds = 2000;
constexpr milliseconds kFirstBackoff(20);
constexpr unsigned kMostDoublings = 6;
constexpr int kPatienceFactor = 3;  // a first contact may be slower than an open connection
constexpr int kBacklog = 1024;

// librdmacm's calls return -1 and set errno.
void check_call(int result, std::string_view action) {
  if (result == 0) return;
  throw Error(Status::device_failed, text("cannot {}: {}", action, std::strerror(errno)));
}

rdma_conn_param connection_parameters(const Wiring& wiring, const Endpoint& remote) {
  rdma_conn_param parameters{};
  parameters.responder_resources = std::min(wiring.local.reads, remote.reads);
  parameters.initiator_depth = parameters.responder_resources;
  parameters.srq = 1;
  parameters.qp_num = wiring.pair->qp_num;
  return parameters;
}

sockaddr* generic(sockaddr_storage& address) { return reinterpret_cast<sockaddr*>(&address); }

}  // namespace

Managed<rdma_event_channel> open_event_channel() {
  Managed<rdma_event_channel> channel(::rdma_create_event_channel());
  if (!channel) {
    throw Error(Status::device_failed,
                text("cannot reach the RDMA connection manager: {}; load the rdma_ucm module, or "
                     "use the verbs transport",
                     std::strerror(errno)));
  }
  return channel;
}

ManagedConnector::ManagedConnector(Device& device, TransportContext& context)
    : device_(device), context_(context), channel_(open_event_channel()) {
  make_nonblocking(channel_->fd);
  events_.add(channel_->fd);
  events_.add(alarm_.get());
  listen();
}

Managed<rdma_cm_id> ManagedConnector::make_id(void* owner) const {
  rdma_cm_id* made = nullptr;
  check_call(::rdma_create_id(channel_.get(), &made, owner, RDMA_PS_TCP), "start a connection");
  Managed<rdma_cm_id> id(made);
  std::uint8_t type_of_service = device_.wishes().traffic_class;
  if (type_of_service != 0) {  // otherwise the administrator's default holds
    check_call(::rdma_set_option(made, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &type_of_service,
                                 sizeof type_of_service),
               "set the type of service");
  }
  return id;
}

// On Ethernet a GID is an IP address.
sockaddr_storage ManagedConnector::socket_address(const Gid& gid, std::uint16_t port) const {
  sockaddr_storage storage{};
  if (is_ipv4(gid)) {
    auto& address = reinterpret_cast<sockaddr_in&>(storage);
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    std::memcpy(&address.sin_addr, &gid[12], sizeof address.sin_addr);
  } else {
    auto& address = reinterpret_cast<sockaddr_in6&>(storage);
    address.sin6_family = AF_INET6;
    address.sin6_port = htons(port);
    std::memcpy(&address.sin6_addr, gid.data(), gid.size());
    if (IN6_IS_ADDR_LINKLOCAL(&address.sin6_addr)) {
      address.sin6_scope_id = ::if_nametoindex(listening_on_.interface.c_str());
    }
  }
  return storage;
}

void ManagedConnector::listen() {
  listener_.reset();
  listening_on_ = device_.port().gid;
  sockaddr_storage address = socket_address(listening_on_.gid, 0);
  Managed<rdma_cm_id> id = make_id(nullptr);
  if (::rdma_bind_addr(id.get(), generic(address)) != 0 || ::rdma_listen(id.get(), kBacklog) != 0) {
    throw Error(Status::device_failed,
                text("{}: cannot listen: {}; give {} that address, or set GASPI_INTERFACE",
                     device_.name(), std::strerror(errno), listening_on_.interface));
  }
  listener_ = std::move(id);
}

void ManagedConnector::prepare(Wiring& wiring) {
  if (!listener_ || device_.port().gid != listening_on_) listen();
  wiring.local.listener = ntohs(::rdma_get_src_port(listener_.get()));
  calls_[wiring.id].wiring = &wiring;
}

bool ManagedConnector::connect(Wiring& wiring) {
  if (context_.rank() < wiring.peer) {
    waiting_.insert(wiring.id);
    run_calls();
  }
  return false;
}

void ManagedConnector::forget(const Wiring& wiring) {
  calls_.erase(wiring.id);
  waiting_.erase(wiring.id);
  if (dialling_.erase(wiring.id) != 0) run_calls();
}

// Acknowledged at once, since destroying an id waits for that.
bool ManagedConnector::next_event(Event& event) const {
  rdma_cm_event* raw = nullptr;
  if (::rdma_get_cm_event(channel_.get(), &raw) != 0) return false;
  event = {raw->event, raw->status, raw->id, {}};
  const rdma_conn_param& request = raw->param.conn;
  if (raw->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
      request.private_data_len >= sizeof(Introduction)) {
    std::memcpy(&event.introduction, request.private_data, sizeof(Introduction));
  }
  ::rdma_ack_cm_event(raw);
  return true;
}

std::vector<Connector::Outcome> ManagedConnector::handle_events() {
  for (Event event{}; next_event(event);) {
    if (event.type == RDMA_CM_EVENT_CONNECT_REQUEST) {
      answer(Managed<rdma_cm_id>(event.id), event.introduction);
    } else if (event.type == RDMA_CM_EVENT_DEVICE_REMOVAL && event.id == listener_.get()) {
      listener_.reset();
    } else if (auto* call = static_cast<Call*>(event.id->context)) {
      dialling_.contains(call->wiring->id) ? advance(*call, event) : hang_up(*call, event);
    }
  }
  run_calls();
  return std::exchange(outcomes_, {});
}

void ManagedConnector::wire(rdma_cm_id& id, const Wiring& wiring, const Endpoint& remote) {
  Transitions transitions;
  transitions[0].attributes.qp_state = IBV_QPS_INIT;
  transitions[1].attributes.qp_state = IBV_QPS_RTR;
  transitions[2].attributes.qp_state = IBV_QPS_RTS;
  for (Transition& step : transitions) {
    check_call(::rdma_init_qp_attr(&id, &step.attributes, &step.mask), "learn the path");
  }
  const Port& port = device_.port();
  ibv_ah_attr& vector = transitions[1].attributes.ah_attr;
  // The manager goes by the address alone, which another port may have too.
  if (id.verbs->device->name != port.device || id.port_num != port.number) {
    transitions[0].attributes.port_num = vector.port_num = port.number;
    vector.grh.sgid_index = port.gid.index;
  }
  if (device_.wishes().gid_index && vector.grh.sgid_index != port.gid.index) {
    warn_of_another_gid(vector.grh.sgid_index);
  }
  apply_policy(transitions, port, wiring.local, remote, device_.wishes());

  // An earlier attempt may have got this far too.
  ibv_qp_attr blank{};
  blank.qp_state = IBV_QPS_RESET;
  if (wiring.pair->state != IBV_QPS_RESET) ::ibv_modify_qp(wiring.pair, &blank, IBV_QP_STATE);
  connect_pair(*wiring.pair, transitions);
}

// The table has an address once for each version of RoCE, and the manager chooses the version.
void ManagedConnector::warn_of_another_gid(unsigned taken) {
  if (std::exchange(has_warned_, true)) return;
  const Port& port = device_.port();
  context_.services().log(
      LogLevel::warning,
      text("{}: the connection manager takes GID {} in place of GASPI_IB_GID_INDEX={}; change the "
           "port's default_roce_mode, or use the verbs transport",
           port.name(), taken, port.gid.index));
}

void ManagedConnector::answer(Managed<rdma_cm_id> id, const Introduction& introduction) {
  const auto found = calls_.find(introduction.callee_id);
  if (introduction.job_token != context_.job_token() || found == calls_.end() ||
      found->second.wiring->peer != introduction.caller) {
    ::rdma_reject(id.get(), nullptr, 0);
    return;
  }
  Call& call = found->second;
  try {
    // The caller's `hello` may still be on its way.
    const Endpoint remote{.mtu = introduction.mtu, .reads = introduction.reads};
    wire(*id, *call.wiring, remote);
    rdma_conn_param parameters = connection_parameters(*call.wiring, remote);
    // This fails if the caller has given the attempt up; it then makes another.
    if (::rdma_accept(id.get(), &parameters) != 0) return;
    id->context = &call;
    call.id = std::move(id);
    outcomes_.push_back({call.wiring->id, {}});
  } catch (const Error& error) {
    outcomes_.push_back({call.wiring->id, error.what()});
  }
}

// The callee does this once the caller has confirmed, and the caller when it hears of that. The
// queue pairs stay as they are. Of their end the peer tells, or the core finds it dead.
void ManagedConnector::hang_up(Call& call, const Event& event) {
  call.id.reset();
  // A late copy of the request must not wire the queue pair anew.
  if (event.type == RDMA_CM_EVENT_ESTABLISHED) calls_.erase(call.wiring->id);
}

// Starts the calls whose time or turn has come, ends the overdue ones, and sets the alarm.
void ManagedConnector::run_calls() {
  const Clock::time_point now = Clock::now();
  const Clock::time_point running_time = running_clock_.now();
  for (auto next = dialling_.begin(); next != dialling_.end();) {
    Call& call = calls_.at(*next++);
    if (call.give_up > running_time) continue;
    finish(call, text("the peer is unreachable ({}); check that the two addresses reach each "
                      "other, or choose others with GASPI_INTERFACE",
                      call.last_failure));
  }
  while (!waiting_.empty() && dialling_.size() < kMostCallsAtOnce) {
    Call& call = calls_.at(*waiting_.begin());
    dialling_.insert(waiting_.extract(waiting_.begin()));
    call.next_attempt = now;
    call.give_up = running_time + kPatienceFactor * device_.wishes().patience;
  }
  Clock::time_point wake = outcomes_.empty() ? Alarm::kNever : now;
  for (const std::uint64_t id : dialling_) {
    Call& call = calls_.at(id);
    if (call.next_attempt <= now) dial(call);
    wake = std::min({wake, call.next_attempt, now + RunningClock::kTick});
  }
  alarm_.set(wake);
}

void ManagedConnector::dial(Call& call) {
  call.next_attempt = Alarm::kNever;
  const Wiring& wiring = *call.wiring;
  sockaddr_storage from = socket_address(wiring.local.gid, 0);
  sockaddr_storage to = socket_address(wiring.remote.gid, wiring.remote.listener);
  try {
    call.id = make_id(&call);
    check_call(
        ::rdma_resolve_addr(call.id.get(), generic(from), generic(to), kResolutionMilliseconds),
        "resolve its address");
  } catch (const Error& error) {
    retry(call, error.what());
  }
}

void ManagedConnector::advance(Call& call, const Event& event) {
  const Wiring& wiring = *call.wiring;
  try {
    switch (event.type) {
      case RDMA_CM_EVENT_ADDR_RESOLVED:
        check_call(::rdma_resolve_route(event.id, kResolutionMilliseconds), "resolve its route");
        break;
      case RDMA_CM_EVENT_ROUTE_RESOLVED: {
        const Introduction introduction{context_.job_token(), wiring.peer_id, context_.rank(),
                                        wiring.local.mtu, wiring.local.reads};
        rdma_conn_param parameters = connection_parameters(wiring, wiring.remote);
        parameters.private_data = &introduction;
        parameters.private_data_len = sizeof introduction;
        check_call(::rdma_connect(event.id, &parameters), "call it");
        break;
      }
      case RDMA_CM_EVENT_CONNECT_RESPONSE:
        wire(*event.id, wiring, wiring.remote);
        check_call(::rdma_establish(event.id), "confirm the connection");
        finish(call, {});
        break;
      default:
        // A negative status is an errno value, and a positive one the reason of a rejection.
        retry(call, text("{}: {}", ::rdma_event_str(event.type),
                         event.status < 0 ? std::strerror(-event.status)
                                          : text("reason {}", event.status)));
    }
  } catch (const Error& error) {
    retry(call, error.what());
  }
}

// The pause depends on the rank, so that ranks that failed together do not try again together.
void ManagedConnector::retry(Call& call, std::string failure) {
  call.id.reset();
  call.last_failure = std::move(failure);
  const milliseconds pause = kFirstBackoff * (1U << std::min(call.attempts++, kMostDoublings));
  call.next_attempt = Clock::now() + pause + pause * (context_.rank() % 16) / 16;
}

void ManagedConnector::finish(Call& call, std::string failure) {
  dialling_.erase(call.wiring->id);
  outcomes_.push_back({call.wiring->id, std::move(failure)});
}

}  // namespace gasket::rc
