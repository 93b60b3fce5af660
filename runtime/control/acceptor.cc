#include "runtime/control/acceptor.h"

#include <algorithm>

#include "runtime/config/log.h"

namespace gasket {
namespace {

// The oldest makes room for the next. A rank that is turned away dials again.
constexpr std::size_t kMaxUnproved = 256;

// A receipt wakes the sender, so it comes only once the sender holds about this much.
constexpr std::size_t kBytesPerReceipt = 4096;

constexpr auto kAcceptPause = std::chrono::milliseconds(100);

}  // namespace

Acceptor::Acceptor(const Job& job, EventLoop& events, std::chrono::seconds silence_limit,
                   Deliver deliver, std::function<void(int)> on_shortage)
    : job_(job),
      events_(events),
      silence_limit_(silence_limit),
      deliver_(std::move(deliver)),
      on_shortage_(std::move(on_shortage)) {}

void Acceptor::listen(FileDescriptor socket) {
  Listener& listener = listeners_.emplace_back();
  listener.socket = std::move(socket);
  listener.watch.emplace(events_, listener.socket.get(), [this, &listener] { accept(listener); });
}

bool Acceptor::is_connected_to(Rank peer) const {
  return std::ranges::any_of(connections_, [&](const auto& entry) {
    return entry.second.stage != Connection::Stage::hello && entry.second.hello.dialler == peer;
  });
}

void Acceptor::say_goodbye() {
  for (const auto& [id, connection] : connections_) {
    if (connection.stage != Connection::Stage::hello) {
      send_some(connection.socket.get(), bytes_of(kGoodbye));
    }
  }
  close_all();
}

void Acceptor::expel(Rank peer) {
  expelled_.insert(peer);
  for (const auto& [id, connection] : connections_) {
    if (connection.stage == Connection::Stage::frames && connection.hello.dialler == peer) {
      send_some(connection.socket.get(), bytes_of(kExpelled));
    }
  }
}

void Acceptor::close_all() {
  // Shut down, not only closed: a forked child may hold the sockets too.
  for (const Listener& listener : listeners_) ::shutdown(listener.socket.get(), SHUT_RDWR);
  for (const auto& [id, connection] : connections_) ::shutdown(connection.socket.get(), SHUT_RDWR);
  listeners_.clear();
  connections_.clear();
  unproved_.clear();
}

void Acceptor::pause_listening(int error) {
  log::info("cannot accept a control connection: out of descriptors or memory");
  shortage_.begin(events_);
  if (shortage_.has_lasted(events_, silence_limit_)) on_shortage_(error);
  const auto listen_for = [this](bool callers) {
    for (Listener& listener : listeners_) listener.watch->wait_for(callers, false);
  };
  listen_for(false);
  events_.after(kAcceptPause, [listen_for] { listen_for(true); });
}

void Acceptor::accept(Listener& listener) {
  FileDescriptor socket = FileDescriptor::adopt(
      ::accept4(listener.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket && is_shortage(errno)) return pause_listening(errno);
  shortage_.end();
  if (!socket) return;
  if (unproved_.size() == kMaxUnproved) evict(unproved_.begin()->first);

  const std::uint64_t id = ++last_id_;
  Connection& connection = connections_[id];
  unproved_[id] = Clock::now() + silence_limit_;
  connection.local_address = local_address_of(socket.get());
  connection.peer_address = peer_address_of(socket.get());
  // The dialler judges silence. This end only cleans up, and a goodbye must outlast an outage.
  if (connection.local_address.ss_family != AF_UNIX)
    detect_silence(socket.get(), 4 * silence_limit_);
  connection.socket = std::move(socket);
  if (!expiry_scheduled_) expire_unproved();
  connection.watch.emplace(events_, connection.socket.get(), [this, id] { serve(id); });
  serve(id);
}

void Acceptor::drop(std::uint64_t id) {
  connections_.erase(id);
  unproved_.erase(id);
}

// A rank's proof, and frames that it will not send again, may have arrived just now.
void Acceptor::evict(std::uint64_t id) {
  constexpr int kMostReads = 1024;
  ::shutdown(connections_.at(id).socket.get(), SHUT_RD);
  for (int reads = 0; reads < kMostReads && connections_.contains(id); ++reads) serve(id);
  drop(id);
}

void Acceptor::expire_unproved() {
  const Clock::time_point now = Clock::now();
  while (!unproved_.empty() && unproved_.begin()->second <= now) evict(unproved_.begin()->first);
  expiry_scheduled_ = !unproved_.empty();
  if (expiry_scheduled_) {
    events_.after(unproved_.begin()->second - now, [this] { expire_unproved(); });
  }
}

void Acceptor::serve(std::uint64_t id) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) return;
  Connection& connection = found->second;
  if (connection.stage != Connection::Stage::frames) {
    if (!read(connection) || !take_handshake(connection)) return drop(id);
    if (connection.stage != Connection::Stage::frames) return;
    unproved_.erase(id);
    if (expelled_.contains(connection.hello.dialler)) {
      send_some(connection.socket.get(), bytes_of(kExpelled));
    }
  }
  if (!read(connection) || !take_frames(connection)) drop(id);
}

bool Acceptor::read(Connection& connection) {
  std::array<std::byte, 16384> block;
  const bool proved = connection.stage == Connection::Stage::frames;
  const std::size_t expected =
      connection.stage == Connection::Stage::hello ? sizeof(Hello) : sizeof(Proof);
  const auto space =
      std::span(block).first(proved ? block.size() : expected - connection.input.size());
  const long size =
      receive_some(connection.socket.get(), space, proved ? &connection.files : nullptr);
  if (size < 0) return false;
  connection.input.insert(connection.input.end(), block.begin(), block.begin() + size);
  return true;
}

bool Acceptor::take_handshake(Connection& connection) {
  Hello& hello = connection.hello;
  if (connection.stage == Connection::Stage::hello) {
    if (connection.input.size() < sizeof(Hello)) return true;
    hello = ByteReader(std::exchange(connection.input, {})).get<Hello>();
    if (hello.acceptor != job_.rank || hello.dialler >= job_.size()) return false;
    fill_randomly(connection.challenge);
    connection.stage = Connection::Stage::proof;
    const Challenge challenge{connection.challenge,
                              acceptor_signature(job_, hello, connection.challenge)};
    return send_some(connection.socket.get(), bytes_of(challenge)) == sizeof challenge;
  }
  if (connection.input.size() < sizeof(Proof)) return true;
  const auto proof = ByteReader(std::exchange(connection.input, {})).get<Proof>();
  connection.stage = Connection::Stage::frames;
  return same_signature(proof, dialler_signature(job_, hello, connection.challenge));
}

bool Acceptor::take_frames(Connection& connection) {
  const Rank sender = connection.hello.dialler;
  std::uint64_t& last_frame = last_frame_[sender];
  ByteView rest = connection.input;
  while (rest.size() >= sizeof(FrameHeader)) {
    ByteReader reader(rest);
    const auto header = reader.get<FrameHeader>();
    if (header.size > kMaxFrameSize || header.topic >= Topic::count) return false;
    if (reader.rest().size() < header.size) break;
    ControlMessage message{
        sender, reader.get_raw(header.size), {}, connection.local_address, connection.peer_address};
    rest = reader.rest();
    if (header.has_file != 0 && !connection.files.empty()) {
      message.file = std::move(connection.files.front());
      connection.files.pop_front();
    }
    connection.unreceipted_bytes += sizeof header + header.size;
    if (header.number <= last_frame) continue;
    last_frame = header.number;
    deliver_(header.topic, std::move(message));
  }
  if (rest.size() != connection.input.size()) connection.input = Bytes(rest.begin(), rest.end());

  if (connection.unreceipted_bytes < kBytesPerReceipt || job_.is_local(sender)) return true;
  connection.unreceipted_bytes = 0;
  const long sent = send_some(connection.socket.get(), bytes_of(Receipt(last_frame)));
  return sent <= 0 || sent == sizeof(Receipt);
}

}  // namespace gasket
