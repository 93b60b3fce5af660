#include "runtime/control/dialler.h"

#include <algorithm>
#include <system_error>

#include "runtime/config/log.h"

namespace gasket {
namespace {

constexpr auto kRedialDelay = std::chrono::milliseconds(50);
constexpr auto kWritePause = std::chrono::milliseconds(5);
constexpr auto kSilenceCheckInterval = std::chrono::milliseconds(250);

// TCP doubles its pauses, so a connection can time out although the outage has ended. New ones then
// decide. They get the time for a second packet, and for the kernel to find the neighbour again.
constexpr auto kTimeForLastAttempts = std::chrono::milliseconds(1300);

// A host with many container bridges has as many addresses. The likeliest get a head start, so that
// the others seldom cost a descriptor.
constexpr std::size_t kAttemptsAtOnce = 16;

}  // namespace

Dialler::Dialler(const Job& job, EventLoop& events, std::chrono::seconds silence_limit,
                 LossHandler on_loss, std::function<void(int)> on_shortage)
    : job_(job),
      events_(events),
      silence_limit_(silence_limit),
      on_loss_(std::move(on_loss)),
      on_shortage_(std::move(on_shortage)) {}

void Dialler::connect(Rank peer) {
  const std::lock_guard lock(mutex_);
  link_to(peer);
}

void Dialler::send(Rank peer, Topic topic, ByteView bytes, FileDescriptor file) {
  const std::lock_guard lock(mutex_);
  Link& link = link_to(peer);
  if (link.lost) return;
  if (!job_.is_local(peer)) file = {};
  const FrameHeader header{++link.last_number, std::uint32_t(bytes.size()), topic, bool(file), 0};
  link.frames.push_back(
      {header.number, ByteWriter().put(header).put_raw(bytes).take(), std::move(file)});
  if (link.established) write_frames(peer, link);
}

bool Dialler::has_sent_all(Rank peer) {
  const std::lock_guard lock(mutex_);
  const auto found = links_.find(peer);
  return found == links_.end() || found->second.frames_written == found->second.frames.size();
}

bool Dialler::has_sent_all() {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(links_, [](const auto& entry) {
    return entry.second.frames_written == entry.second.frames.size();
  });
}

void Dialler::forget(Rank peer) {
  const std::lock_guard lock(mutex_);
  (links_[peer] = Link()).lost = true;
}

void Dialler::close_all() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (auto& [peer, link] : links_) {
    // Shut down, not only closed: a forked child may hold the socket too.
    if (link.established) ::shutdown(link.connections.front().socket.get(), SHUT_WR);
    (link = Link()).lost = true;
  }
}

Dialler::Link& Dialler::link_to(Rank peer) {
  const auto [entry, is_new] = links_.try_emplace(peer);
  entry->second.lost |= closed_;
  if (is_new && !closed_) dial(peer, entry->second);
  return entry->second;
}

Dialler::Addresses Dialler::addresses_of(Rank peer) const {
  if (job_.is_local(peer)) return {{0, SocketAddress::local(local_socket_name(job_, peer))}};
  const auto working = working_address_.find(job_.members[peer].host);
  const std::vector<in6_addr>& all = job_.host_of(peer).addresses;
  Addresses addresses;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (working != working_address_.end() && working->second != index) continue;
    addresses.emplace_back(index, SocketAddress::tcp(all[index], job_.members[peer].control_port));
  }
  return addresses;
}

void Dialler::dial(Rank peer, Link& link) {
  link.refused = link.hung_up = false;
  link.silence.begin(events_);
  link.untried = addresses_of(peer);
  start_attempts(peer, link);
}

void Dialler::start_attempts(Rank peer, Link& link) {
  const std::size_t count = std::min(link.untried.size(), kAttemptsAtOnce);
  for (const auto& [index, address] : std::span(link.untried).first(count)) {
    FileDescriptor socket;
    if (const int error = start_connecting(address, socket); error != 0) {
      if (error == EMFILE && link.last_error != EMFILE) {
        log::error("cannot reach rank {}: too many open files; raise the limit with ulimit -n",
                   peer);
      }
      link.refused |= error == ECONNREFUSED;
      link.last_error = error;
      continue;
    }
    if (!job_.is_local(peer)) {
      detect_silence(socket.get(),
                     link.last_attempts.has_begun() ? kTimeForLastAttempts : silence_limit_);
    }
    Connection& connection = link.connections.emplace_back();
    connection.socket = std::move(socket);
    connection.address_index = index;
    connection.hello = {job_.rank, peer, {}};
    fill_randomly(connection.hello.nonce);
    connection.watch.emplace(events_, connection.socket.get(), [this, peer] { on_ready(peer); });
  }
  link.untried = Addresses(link.untried.begin() + std::ptrdiff_t(count), link.untried.end());
  if (!link.untried.empty()) {
    events_.after(kRedialDelay, [this, peer] {
      const std::lock_guard lock(mutex_);
      if (Link& waiting = links_[peer]; !waiting.untried.empty()) start_attempts(peer, waiting);
    });
  }
  advance_attempts(peer, link);
}

void Dialler::on_ready(Rank peer) {
  const std::lock_guard lock(mutex_);
  Link& link = links_[peer];
  if (link.established) {
    serve_established(peer, link);
  } else if (!link.connections.empty()) {
    advance_attempts(peer, link);
  }
}

// Returns an errno value if the attempt has failed.
int Dialler::shake_hands(Link& link, Connection& connection) {
  const int socket = connection.socket.get();
  if (!connection.hello_sent) {
    // A fresh socket takes a few bytes whole, or not at all while it connects.
    const long sent = send_some(socket, bytes_of(connection.hello));
    connection.hello_sent = sent > 0;
    connection.watch->wait_for(true, !connection.hello_sent);
    // The host has answered, even if its rank is stopped.
    if (sent > 0 && link.last_attempts.has_begun()) {
      detect_silence(socket, silence_limit_);
      link.last_attempts.end();
      link.silence.end();
    }
    return sent < 0 ? int(-sent) : 0;
  }
  const long size =
      receive_some(socket, std::span(connection.input).subspan(connection.input_size));
  if (size < 0) return int(-size);
  connection.input_size += std::size_t(size);
  if (connection.input_size < sizeof(Challenge)) return 0;

  const auto challenge = ByteReader(connection.input).get<Challenge>();
  if (!same_signature(challenge.signature,
                      acceptor_signature(job_, connection.hello, challenge.nonce))) {
    return ECONNREFUSED;
  }
  // If this fails, the peer has closed the connection, and reading tells whether with a goodbye.
  send_some(socket, bytes_of(dialler_signature(job_, connection.hello, challenge.nonce)));
  connection.input_size = 0;
  link.established = true;
  return 0;
}

void Dialler::advance_attempts(Rank peer, Link& link) {
  for (auto attempt = link.connections.begin(); attempt != link.connections.end();) {
    if (const int error = shake_hands(link, *attempt); error != 0) {
      link.refused |= error == ECONNREFUSED;
      link.hung_up |= error == EPIPE || error == ECONNRESET;
      link.last_error = error;
      attempt = link.connections.erase(attempt);
    } else if (link.established) {
      link.connections.remove_if([&](const Connection& other) { return &other != &*attempt; });
      if (!job_.is_local(peer)) working_address_[job_.members[peer].host] = attempt->address_index;
      link.untried = Addresses();
      link.ever_established = true;
      link.silence.end();
      link.shortage.end();
      write_frames(peer, link);
      return;
    } else {
      ++attempt;
    }
  }
  if (link.connections.empty() && link.untried.empty()) conclude_failed_round(peer, link);
}

void Dialler::conclude_failed_round(Rank peer, Link& link) {
  if (link.refused) return lose(peer, link, link.ever_established ? Loss::died : Loss::left);
  const bool starved = is_shortage(link.last_error);
  starved ? link.shortage.begin(events_) : link.shortage.end();
  if (link.shortage.has_lasted(events_, silence_limit_)) on_shortage_(link.last_error);
  // A host that hangs up is not silent: this process may have been too slow to prove its job.
  if (link.hung_up || starved || link.last_error == EAGAIN || job_.is_local(peer)) {
    link.silence.end();
    link.last_attempts.end();
  } else if (link.last_attempts.has_begun()) {
    if (link.last_error == ETIMEDOUT ||
        link.last_attempts.has_lasted(events_, kTimeForLastAttempts)) {
      return lose(peer, link, Loss::silent);
    }
  } else if (link.last_error == ETIMEDOUT || link.silence.has_lasted(events_, silence_limit_)) {
    link.last_attempts.begin(events_);
  }
  events_.after(kRedialDelay, [this, peer] {
    const std::lock_guard lock(mutex_);
    if (Link& waiting = links_[peer]; !waiting.lost) dial(peer, waiting);
  });
}

void Dialler::serve_established(Rank peer, Link& link) {
  Connection& connection = link.connections.front();
  const auto receipt_bytes = std::span(connection.input).first(sizeof(Receipt));
  for (;;) {
    const long size =
        receive_some(connection.socket.get(), receipt_bytes.subspan(connection.input_size));
    if (size < 0) return break_connection(peer, link, int(-size));
    if (size == 0) return write_frames(peer, link);
    connection.input_size = (connection.input_size + std::size_t(size)) % sizeof(Receipt);
    if (connection.input_size != 0) continue;

    const auto receipt = ByteReader(receipt_bytes).get<Receipt>();
    if (receipt == kGoodbye) return lose(peer, link, Loss::left);
    if (receipt == kExpelled) return lose(peer, link, Loss::expelled);
    for (; link.frames_written > 0 && link.frames.front().number <= receipt;
         --link.frames_written) {
      link.frames.pop_front();
    }
  }
}

void Dialler::write_frames(Rank peer, Link& link) {
  Connection& connection = link.connections.front();
  while (link.frames_written < link.frames.size()) {
    const Frame& frame = link.frames[link.frames_written];
    const long sent =
        send_some(connection.socket.get(), ByteView(frame.bytes).subspan(link.bytes_written),
                  link.bytes_written == 0 ? frame.file.get() : -1);
    // A closed connection is left to the reading side, which may yet find a goodbye there.
    if (sent == -ETIMEDOUT) return break_connection(peer, link, ETIMEDOUT);
    if (sent < 0 && is_shortage(int(-sent))) return pause_writing(peer, link, int(-sent));
    if (sent <= 0) break;
    link.shortage.end();
    if (!job_.is_local(peer)) watch_silence(peer, link);
    link.bytes_written = (link.bytes_written + std::size_t(sent)) % frame.bytes.size();
    if (link.bytes_written != 0) continue;
    if (job_.is_local(peer)) {
      link.frames.pop_front();
    } else {
      ++link.frames_written;
    }
  }
  connection.watch->wait_for(true, link.frames_written < link.frames.size());
}

// The socket stays writable, so only a timer can tell when to try again.
void Dialler::pause_writing(Rank peer, Link& link, int error) {
  link.connections.front().watch->wait_for(true, false);
  link.shortage.begin(events_);
  if (link.shortage.has_lasted(events_, silence_limit_)) on_shortage_(error);
  if (std::exchange(link.paused, true)) return;
  events_.after(kWritePause, [this, peer] {
    const std::lock_guard lock(mutex_);
    Link& waiting = links_[peer];
    waiting.paused = false;
    if (waiting.established) write_frames(peer, waiting);
  });
}

// The kernel starts its own count afresh when it is given data to send, however long the peer has
// been silent by then.
void Dialler::watch_silence(Rank peer, Link& link) {
  if (std::exchange(link.silence_is_watched, true)) return;
  events_.after(kSilenceCheckInterval, [this, peer] {
    const std::lock_guard lock(mutex_);
    Link& watched = links_[peer];
    watched.silence_is_watched = false;
    if (!watched.established) return;
    const auto silence = unacknowledged_silence(watched.connections.front().socket.get());
    if (!silence) return;
    *silence < longest_silence(silence_limit_) ? watch_silence(peer, watched)
                                               : break_connection(peer, watched, ETIMEDOUT);
  });
}

void Dialler::break_connection(Rank peer, Link& link, int error) {
  link.last_error = error;
  // When keepalives run out, the kernel reports the last routing error if there was one.
  const bool timed_out = error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH;
  if (timed_out) link.last_attempts.begin(events_);
  link.connections.clear();
  link.established = false;
  link.frames_written = link.bytes_written = 0;
  dial(peer, link);
}

void Dialler::lose(Rank peer, Link& link, Loss loss) {
  if (loss == Loss::silent) {
    log::warning("host {} of rank {} has not answered for {} s ({}){}", job_.host_of(peer).name,
                 peer, silence_limit_.count(), std::generic_category().message(link.last_error),
                 link.ever_established ? "" : "; check the firewall, or set GASPI_INTERFACE");
  }
  (link = Link()).lost = true;
  events_.soon([this, peer, loss] { on_loss_(peer, loss); });
}

}  // namespace gasket
