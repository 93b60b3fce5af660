#include "transports/rc/switchboard.h"

#include <algorithm>

#include "transports/rc/memory.h"

namespace gasket::rc {
namespace {

// Not every driver raises IBV_EVENT_QP_LAST_WQE_REACHED. They all need far less time than this.
constexpr std::chrono::milliseconds kLinger(250);

constexpr std::uint32_t kPacketNumberMask = 0xffffff;

}  // namespace

Switchboard::Switchboard(Device& device, TransportContext& context, Receiver& receiver,
                         const MakeConnector& make_connector)
    : device_(device),
      context_(context),
      receiver_(receiver),
      failures_(device, context),
      staging_(device),
      inline_limit_(SendQueue::find_inline_limit(device, receiver)),
      packet_numbers_(Clock::now().time_since_epoch().count()),
      connector_(make_connector(device)) {
  events_.add(device.adapter().async_fd);
  events_.add(burial_alarm_.get());
  if (connector_->descriptor() >= 0) events_.add(connector_->descriptor());
  if (const std::string& caveat = device.port().caveat;
      !caveat.empty() && context.local_rank() == 0) {
    context.services().log(LogLevel::warning, caveat);
  }
}

Switchboard::Link* Switchboard::find(Rank peer, Lane lane) const {
  const auto found = links_.find({peer, lane});
  return found == links_.end() ? nullptr : found->second.get();
}

SendLane& Switchboard::make_lane(Lane number) {
  if (lane(number) == nullptr) {
    owned_lanes_.push_back(
        std::make_unique<SendLane>(device_, context_, staging_, failures_, inline_limit_,
                                   [this, number](Rank peer) { request(number, peer); }));
    lanes_[number] = owned_lanes_.back().get();
    used_lanes_ |= 1U << number;
  }
  return *lane(number);
}

Endpoint Switchboard::describe_end(const ibv_qp& pair) {
  Endpoint end = endpoint_on(device_.port(), device_.limits());
  end.scratch = LocalRegion::address_of(device_.scratch());
  end.queue_pair = pair.qp_num;
  // Random, so that a late packet for an earlier holder of the number is not taken.
  end.first_packet = packet_numbers_() & kPacketNumberMask;
  return end;
}

Switchboard::Link& Switchboard::make_link(Rank peer, Lane lane) {
  auto link = std::make_unique<Link>();
  link->id = ++last_id_;
  link->peer = peer;
  link->lane = lane;
  link->queue.emplace(device_, receiver_, make_lane(lane).completions(), inline_limit_, peer,
                      link.get());
  link->pair = link->queue->pair.get();
  link->local = describe_end(*link->pair);
  if (peer != context_.rank()) connector_->prepare(*link);
  ++unwired_;
  links_by_id_[link->id] = link.get();
  return *(links_[{peer, lane}] = std::move(link));
}

void Switchboard::send(const Link& link, Step step, ByteView body) {
  if (link.peer == context_.rank()) return;
  const Header header{step, link.lane, link.id, link.peer_id};
  context_.send_control(link.peer, ByteWriter().put(header).put_raw(body).view());
}

void Switchboard::request(Lane lane, Rank peer) {
  const std::lock_guard guard(mutex_);
  if (Link* link = find(peer, lane)) {
    link->wanted = true;
    return;
  }
  try {
    Link& link = make_link(peer, lane);
    link.wanted = true;
    send(link, Step::hello, bytes_of(link.local));
    if (peer == context_.rank()) {
      // A queue pair can be its own other end.
      link.peer_id = link.id;
      link.remote = link.local;
      link.peer_is_ready = true;
      connect(link);
    }
  } catch (const std::exception& error) {
    failures_.report(peer, error.what());
  }
}

void Switchboard::handle_control(Rank sender, ByteView bytes) {
  ByteReader reader(bytes);
  const auto header = reader.get<Header>();
  if (header.lane >= kLaneCount) throw Error(Status::control_failed, "a peer names no lane");
  const std::lock_guard guard(mutex_);
  if (header.step == Step::hello) return handle_hello(sender, header, reader.get<Endpoint>());

  // What concerns an end that is gone is dropped: its `goodbye` is on the way.
  Link* link = find(sender, header.lane);
  if (link == nullptr) return;
  const bool to_this_end = header.receiver_id == link->id;
  if (header.step == Step::ready && to_this_end) {
    link->peer_is_ready = true;
    open_if_ready(*link);
  } else if (header.step == Step::goodbye &&
             (to_this_end || (link->peer_id != 0 && header.sender_id == link->peer_id))) {
    handle_goodbye(*link, reader.get_text());
  }
}

void Switchboard::handle_hello(Rank sender, const Header& header, const Endpoint& remote) {
  Link* link = find(sender, header.lane);
  if (header.receiver_id != 0 && (link == nullptr || link->id != header.receiver_id)) return;
  if (link != nullptr && link->peer_id != 0) {
    // The control channel broke and lost the last `goodbye`.
    close(*std::exchange(link, nullptr), SendQueue::State::withdrawn);
  }
  const bool answers = link == nullptr;
  try {
    if (answers) link = &make_link(sender, header.lane);
  } catch (const std::exception& error) {
    const Header refusal{Step::goodbye, header.lane, 0, header.sender_id};
    context_.send_control(sender, ByteWriter().put(refusal).put_text(error.what()).view());
    return;
  }
  link->peer_id = header.sender_id;
  link->remote = remote;
  if (answers) send(*link, Step::hello, bytes_of(link->local));
  connect(*link);
}

void Switchboard::handle_goodbye(Link& link, std::string_view failure) {
  if (link.wanted && !failure.empty()) {
    failures_.report(link.peer, text("the peer cannot connect: {}", failure));
  }
  close(link, SendQueue::State::withdrawn);
}

void Switchboard::connect(Link& link) {
  try {
    check_reachable(link.local, link.remote);
    if (link.peer == context_.rank()) {
      connect_directly(device_, link);
    } else if (!connector_->connect(link) && !link.wired) {
      return;
    }
  } catch (const std::exception& error) {
    return fail_to_connect(link, error.what());
  }
  mark_wired(link);
}

// A connector may wire an end before the peer's `hello` has come; `connect` then comes back here.
void Switchboard::mark_wired(Link& link) {
  if (!std::exchange(link.wired, true)) --unwired_;
  if (link.peer_id == 0) return;
  send(link, Step::ready);
  open_if_ready(link);
}

void Switchboard::open_if_ready(Link& link) {
  if (!link.wired || !link.peer_is_ready) return;
  lane(link.lane)->open(*link.queue, link.remote.scratch);
  context_.wake();
}

// Only a rank that wanted the link reports it, so that there is one line for one failure.
void Switchboard::fail_to_connect(Link& link, std::string_view failure) {
  const std::string line =
      text("from {} to {}, {}", link.local.describe(), link.remote.describe(), failure);
  if (link.wanted) failures_.report(link.peer, line);
  close(link, SendQueue::State::abandoned, line);
}

void Switchboard::close(Link& link, SendQueue::State state, std::string_view failure) {
  lane(link.lane)->close(*link.queue, state);
  connector_->forget(link);
  send(link, Step::goodbye, ByteWriter().put_text(failure).view());
  if (!link.wired) --unwired_;
  link.closed_at = Clock::now();
  if (closed_.empty()) burial_alarm_.set(*link.closed_at + kLinger);
  links_by_id_.erase(link.id);
  closed_.push_back(std::move(links_.extract({link.peer, link.lane}).mapped()));
  context_.wake();  // posts that waited for this link ask for a new one
}

template <typename Predicate>
void Switchboard::abandon_if(Predicate matches) {
  for (auto next = links_.begin(); next != links_.end();) {
    Link& link = *(next++)->second;
    if (matches(link)) close(link, SendQueue::State::abandoned);
  }
}

void Switchboard::reset(Rank peer) {
  const std::lock_guard guard(mutex_);
  for (Lane number = 0; number < kLaneCount; ++number) {
    if (Link* link = find(peer, number)) close(*link, SendQueue::State::abandoned);
  }
  for (const auto& link : closed_) {
    if (link->peer == peer) lane(link->lane)->close(*link->queue, SendQueue::State::abandoned);
  }
}

bool Switchboard::handle_events() {
  const bool broken = failures_.take_broken_queues();
  if (!broken && !events_.readable()) return false;
  const std::lock_guard guard(mutex_);
  if (broken) abandon_if([&](Link& link) { return lane(link.lane)->is_broken(*link.queue); });

  // What an event names outlives it: only this mutex's holder destroys queue pairs.
  while (const auto event = device_.take_event()) handle_device_event(*event);

  for (const Connector::Outcome& outcome : connector_->handle_events()) {
    const auto found = links_by_id_.find(outcome.id);
    if (found == links_by_id_.end()) continue;
    if (!outcome.failure.empty()) {
      fail_to_connect(*found->second, outcome.failure);
    } else if (!found->second->wired) {
      mark_wired(*found->second);
    }
  }

  if (!burial_is_due()) {
    const Clock::time_point now = Clock::now();
    due_for_burial_ = std::ranges::count_if(
        closed_, [&](const auto& link) { return *link->closed_at + kLinger <= now; });
    burial_is_due_ = due_for_burial_ != 0;
  }
  return true;
}

void Switchboard::handle_device_event(const ibv_async_event& event) {
  const char* what = ::ibv_event_type_str(event.event_type);
  switch (event.event_type) {
    case IBV_EVENT_SRQ_LIMIT_REACHED:
      receiver_.ran_low();
      context_.wake();
      break;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
      if (Link& link = *static_cast<Link*>(event.element.qp->qp_context); !link.closed_at) {
        failures_.report(link.peer, text("{}; call gaspi_queue_purge to connect again", what));
        close(link, SendQueue::State::abandoned);
      }
      break;
    case IBV_EVENT_PORT_ERR:
      if (unsigned(event.element.port_num) != device_.port_number()) break;
      lose_all(
          "the port went down; check its cable and its network interface, then call "
          "gaspi_queue_purge");
      [[fallthrough]];
    case IBV_EVENT_PORT_ACTIVE:
    case IBV_EVENT_LID_CHANGE:
    case IBV_EVENT_GID_CHANGE:
    case IBV_EVENT_PKEY_CHANGE:
      device_.port_changed();
      break;
    case IBV_EVENT_DEVICE_FATAL:
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_SRQ_ERR:
      lose_all(text("{}; check the kernel's log and restart the job", what));
      break;
    default:
      context_.services().log(LogLevel::debug, text("{}: {}", device_.name(), what));
  }
}

void Switchboard::lose_all(const std::string& cause_and_cure) {
  if (links_.empty()) {
    context_.services().log(LogLevel::warning, text("{}: {}", device_.name(), cause_and_cure));
  }
  abandon_if([&](const Link& link) {
    failures_.report(link.peer, cause_and_cure);
    return true;
  });
}

void Switchboard::bury() {
  const std::lock_guard guard(mutex_);
  for (; due_for_burial_ != 0; --due_for_burial_) {
    lane(closed_.front()->lane)->destroy(*closed_.front()->queue);
    closed_.pop_front();
  }
  burial_is_due_ = false;
  burial_alarm_.set(closed_.empty() ? Alarm::kNever : *closed_.front()->closed_at + kLinger);
}

std::size_t Switchboard::queue_pairs() const {
  const std::lock_guard guard(mutex_);
  return links_.size() + closed_.size();
}

}  // namespace gasket::rc
