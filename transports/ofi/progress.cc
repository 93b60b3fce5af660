// The data path, inwards: completions and messages.
#include <algorithm>
#include <bit>

#include "transports/ofi/ofi_transport.h"

namespace gasket::ofi {
namespace {

// For each endpoint. When they run out, the provider holds messages back or buffers them.
constexpr unsigned kPostedReceives = 16;
constexpr std::size_t kCompletionBatch = 64;
constexpr unsigned kPollsPerLook = 4096;  // at the clock, on a rank that is too busy to sleep

const Header& header_of(const Request& request) {
  return *reinterpret_cast<const Header*>(request.buffer);
}

ByteView message_of(const Request& request) {
  return ByteView(request.buffer, request.size).subspan(sizeof(Header));
}

}  // namespace

bool OfiTransport::progress() {
  const std::unique_lock delivering(delivery_lock_, std::try_to_lock);
  return delivering && poll_and_deliver();
}

// Bounded, since other peers may keep sending.
void OfiTransport::drain() {
  constexpr int kMostPolls = 256;
  const std::lock_guard delivering(delivery_lock_);
  for (int polls = 0; polls < kMostPolls && poll_and_deliver(); ++polls) continue;
}

bool OfiTransport::poll_and_deliver() {
  lock_.let_waiters_in();
  std::unique_lock guard(lock_);
  const bool polled = poll();
  if (++polls_ % kPollsPerLook == 0) probe_quiet_links();
  if (inbox_.empty() && failures_.empty()) {
    send_answers();
    return polled;
  }
  in_delivery_.swap(inbox_);
  const std::vector<Failure> failures = std::exchange(failures_, {});

  guard.unlock();
  for (const Request* request : in_delivery_) {
    const ByteView message = message_of(*request);
    if (!message.empty()) context_.received(request->link->peer, message);
  }
  for (const Failure& failure : failures) context_.link_failed(failure.peer, failure.reason);
  guard.lock();

  for (Request* request : in_delivery_) count_delivery(*request);
  in_delivery_.clear();
  send_answers();
  return true;
}

bool OfiTransport::arm() {
  const std::lock_guard guard(lock_);
  for (auto& [address, endpoint] : endpoints_) post_receives(endpoint);
  probe_quiet_links();
  armed_ = !std::exchange(needs_polling_, false) && inbox_.empty() && failures_.empty() &&
           (endpoints_.empty() || domain_.prepare_to_sleep());
  return armed_;
}

bool OfiTransport::poll() {
  if (endpoints_.empty()) return false;
  for (auto& [address, endpoint] : endpoints_) post_receives(endpoint);
  fi_cq_data_entry entries[kCompletionBatch];
  const ssize_t count = domain_.read_completions(entries);
  if (count == -FI_EAVAIL) {
    take_error();
    return true;
  }
  if (count < 0 && count != -FI_EAGAIN && count != -FI_EINTR) fail_all(count);
  for (ssize_t index = 0; index < count; ++index) take_completion(entries[index]);
  return count > 0;
}

void OfiTransport::post_receives(Endpoint& endpoint) {
  for (; endpoint.posted_receives < kPostedReceives; ++endpoint.posted_receives) {
    Request* request = requests_.take(Request::Kind::receive);
    if (request == nullptr) return poll_soon();
    request->endpoint = &endpoint;
    const ssize_t result = fi_recv(endpoint.handle.get(), request->buffer, traits_.buffer_size,
                                   request->descriptor, FI_ADDR_UNSPEC, request);
    if (result != 0) {
      requests_.give_back(*request);
      if (result != -FI_EAGAIN && endpoint.posted_receives == 0) fail_all(result);
      return poll_soon();
    }
  }
}

void OfiTransport::take_completion(const fi_cq_data_entry& entry) {
  if ((entry.flags & FI_REMOTE_WRITE) != 0) {
    if ((entry.flags & FI_REMOTE_CQ_DATA) == 0) return;
    const auto stamp = std::bit_cast<WriteStamp>(entry.data);
    Link* link = stamp.proof == std::uint32_t(proof_) ? find_link(stamp.sender) : nullptr;
    if (link != nullptr) link->incoming.count_write(stamp.epoch);
    return;
  }
  auto* request = static_cast<Request*>(entry.op_context);
  if (request == nullptr) return;
  if (request->kind == Request::Kind::receive) {
    admit(*request, entry.len);
  } else {
    finish(*request, 0);
  }
}

void OfiTransport::take_error() {
  const std::optional<fi_cq_err_entry> error = domain_.read_error();
  if (!error) return;
  const fi_cq_err_entry& entry = *error;
  if (entry.err == FI_EOVERRUN) return fail_all(entry.err);
  // What has no request, or no known sender, shows as a gap in its stream.
  Request* request = requests_.find(entry.op_context);
  if (request == nullptr || request->kind == Request::Kind::idle) return;
  if (request->kind == Request::Kind::receive) {
    admit(*request, 0);
  } else {
    finish(*request, entry.err != 0 ? entry.err : FI_EOTHER);
  }
  if (request->kind == Request::Kind::idle) requests_.rest_latest();
}

void OfiTransport::admit(Request& request, std::size_t size) {
  --request.endpoint->posted_receives;
  const Header& header = header_of(request);
  Link* link = size >= sizeof header && header.proof == proof_ ? find_link(header.sender) : nullptr;
  if (link == nullptr) return requests_.give_back(request);
  link->outgoing.is_greeted = true;
  request.kind = Request::Kind::received;
  request.link = link;
  request.size = size;
  if (!traits_.reorders_messages) return let_in(request);
  link->early.push_back(&request);
  admit_those_in_turn(*link);
}

void OfiTransport::admit_those_in_turn(Link& link) {
  // With more than this behind it, the missing message is taken for lost.
  constexpr std::size_t kMostEarly = 4 * std::size_t(kWindow);
  const auto may_pass = [&](const Request* request) {
    return !link.incoming.is_early(header_of(*request)) || link.early.size() > kMostEarly;
  };
  for (auto next = link.early.begin();
       (next = std::ranges::find_if(link.early, may_pass)) != link.early.end();) {
    Request& request = **next;
    link.early.erase(next);
    link.incoming.is_late(header_of(request)) ? requests_.give_back(request) : let_in(request);
  }
}

void OfiTransport::let_in(Request& request) {
  Link* link = request.link;
  const Header& header = header_of(request);
  const auto verdict = link->incoming.admit(header, request.size > sizeof header);
  if (verdict == IncomingStream::Verdict::gap) {
    fail_both_ends(*link, header.epoch,
                   "a broken connection has lost data; was a segment deleted while in use?");
  }
  if (verdict != IncomingStream::Verdict::in_order) return requests_.give_back(request);
  link->given_up = false;
  inbox_.push_back(&request);
}

void OfiTransport::finish(Request& request, int error) {
  const Request::Kind kind = request.kind;
  // When a connection breaks, a provider may report a request twice.
  if (kind == Request::Kind::idle || kind == Request::Kind::received) return;
  Link& link = *request.link;
  if (kind == Request::Kind::fence) {
    link.fencing = false;
  } else if (request.epoch == link.outgoing.stream.epoch) {
    --link.outgoing.requests;
    if (kind == Request::Kind::write) --link.outgoing.writes[request.lane];
    if (error != 0) fail(link, error_text(error));
  }
  if (kind == Request::Kind::write || kind == Request::Kind::read) {
    for (Cookie cookie : std::span(request.cookies).first(request.size)) {
      context_.completed(cookie, error == 0);
    }
  }
  requests_.give_back(request);
}

void OfiTransport::count_delivery(Request& request) {
  Link& link = *request.link;
  const Header& header = header_of(request);
  link.outgoing.stream.take_answer(header);
  while (!link.flushes.empty() && reached(link.outgoing.stream.echo, link.flushes.front().probe)) {
    context_.completed(link.flushes.front().cookie, true);
    link.flushes.pop_front();
  }
  link.incoming.count_delivery(header, request.size > sizeof header);
  if (link.incoming.owes_answer()) list_as_owed(link);
  requests_.give_back(request);
}

void OfiTransport::list_as_owed(Link& link) {
  if (!std::exchange(link.listed_as_owed, true)) owed_.push_back(&link);
}

void OfiTransport::send_answers() {
  if (owed_.empty()) return;
  std::erase_if(owed_, [this](Link* link) {
    if (is_usable(*link) && link->incoming.owes_answer()) transmit(*link, {});
    link->listed_as_owed =
        !link->outgoing.failed && (link->outgoing.owes_greeting || link->incoming.owes_answer());
    return !link->listed_as_owed;
  });
}

}  // namespace gasket::ofi
