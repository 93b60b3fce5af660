#include "launcher/agent/rank_door.h"

#include <sys/random.h>

#include <algorithm>

#include "runtime/base/socket_address.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

constexpr std::size_t kMaxJoinBytes = 64;
constexpr std::size_t kMaxContributionBytes = 1 << 20;
constexpr std::size_t kBlockedBytes = sizeof(std::uint32_t) + sizeof(std::uint8_t);
constexpr std::size_t kMaxStrangers = 64;

std::string random_word() {
  std::uint64_t bits[2];
  checked(::getrandom(bits, sizeof bits, 0), "cannot get random bytes");
  return text("{:016x}{:016x}", bits[0], bits[1]);
}

// A wrapper may change a rank's user only to root, or from it.
bool may_be_a_rank(const FileDescriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == ::geteuid() || peer.uid == 0 || ::geteuid() == 0);
}

}  // namespace

RankDoor::RankDoor(EventLoop& loop, const std::vector<Rank>& ranks,
                   std::function<void(const Frame&)> upward)
    : loop_(loop),
      upward_(std::move(upward)),
      name_("gasket-" + random_word()),
      token_(random_word()),
      listener_(checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                        "cannot open a socket")) {
  for (const Rank rank : ranks) seats_[rank];
  const auto address = SocketAddress::local(name_);
  checked(::bind(listener_.get(), address.get(), address.length), "cannot name a socket");
  checked(::listen(listener_.get(), SOMAXCONN), "cannot listen for ranks");
  acceptable_ = loop.when_readable(listener_.get(), [this] { accept(); });
}

void RankDoor::accept() {
  FileDescriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket && (errno == EMFILE || errno == ENFILE)) throw_system_error("cannot admit a rank");
  if (!socket || !may_be_a_rank(socket)) return;
  if (visitors_.size() >= seats_.size() + kMaxStrangers) {
    visitors_.erase(std::ranges::find_if(visitors_, [](const Visitor& one) { return !one.rank; }));
  }
  Visitor& visitor = visitors_.emplace_back();
  const auto on_frame = [this, &visitor](const Frame& frame) {
    visitor.rank ? receive(visitor, frame) : admit(visitor, frame);
  };
  const auto on_close = [this, &visitor](const std::string&) { dismiss(visitor, Parting::died); };
  visitor.link.emplace(loop_, std::move(socket), Link::Handlers{on_frame, on_close});
  visitor.link->limit_payload(kMaxJoinBytes);
}

void RankDoor::admit(Visitor& visitor, const Frame& frame) {
  const auto found = seats_.find(frame.subject);
  if (frame.kind != Kind::join || frame.payload.size() != sizeof kProtocolVersion + token_.size() ||
      !as_text(frame.payload).ends_with(token_)) {
    return dismiss(visitor, Parting::died);
  }
  if (ByteReader(frame.payload).get<std::uint32_t>() != kProtocolVersion) {
    return refuse(visitor, "gaspi_run and this program's libGPI2 are of different versions");
  }
  if (found == seats_.end()) {
    return refuse(visitor, text("gaspi_run did not start rank {} on this host", frame.subject));
  }
  Seat& seat = found->second;
  if (seat.visitor != nullptr) seat.visitor->link->catch_up();
  if (seat.visitor != nullptr || seat.closed) {
    return refuse(visitor, text("another process is, or was, rank {}", frame.subject));
  }
  seat.visitor = &visitor;
  ++seat.joins;
  visitor.rank = frame.subject;
  visitor.link->limit_payload(kMaxContributionBytes);
  upward_({Kind::join, frame.subject});
  for (const Notice& notice : notices_) notice.send_if_concerned(seat);
}

void RankDoor::refuse(Visitor& visitor, const std::string& cause) {
  visitor.link->send(Frame::of(Kind::refusal, 0, Incarnation{0}, kLastIncarnation).with(cause));
  dismiss(visitor, Parting::gave_up);
}

void RankDoor::receive(Visitor& visitor, const Frame& frame) {
  const Rank rank = *visitor.rank;
  if (frame.kind == Kind::contribution || frame.kind == Kind::failures_watched ||
      frame.kind == Kind::ignores_failures ||
      (frame.kind == Kind::blocked && frame.payload.size() == kBlockedBytes)) {
    upward_(Frame::of(frame.kind, rank).with(frame.payload));
  } else if (frame.kind == Kind::kill) {
    upward_(frame);
  } else {
    const bool orderly = frame.kind == Kind::leave && frame.payload.size() == sizeof(Parting);
    dismiss(visitor, orderly ? Parting(frame.payload.front()) : Parting::died);
  }
}

void RankDoor::dismiss(Visitor& visitor, Parting parting) {
  if (visitor.rank) {
    Seat& seat = seats_[*visitor.rank];
    seat.visitor = nullptr;
    upward_(Frame::of(Kind::leave, *visitor.rank, parting));
  }
  visitors_.remove_if([&](const Visitor& each) { return &each == &visitor; });
}

void RankDoor::close_seat(Rank rank) {
  Seat& seat = seats_[rank];
  seat.closed = true;
  if (seat.visitor != nullptr) seat.visitor->link->catch_up();
  // A child that the rank has forked keeps the connection open.
  if (seat.visitor != nullptr) dismiss(*seat.visitor, Parting::died);
}

void RankDoor::deliver(const Frame& frame) {
  ByteReader reader(frame.payload);
  const Notice notice{reader.get<Incarnation>(), reader.get<Incarnation>(), share(frame)};
  for (const auto& [rank, seat] : seats_) notice.send_if_concerned(seat);
  if (frame.kind == Kind::refusal || frame.kind == Kind::death) notices_.push_back(notice);
}

void RankDoor::Notice::send_if_concerned(const Seat& seat) const {
  if (seat.visitor != nullptr && first <= seat.incarnation() && seat.incarnation() <= last) {
    seat.visitor->link->send(encoded);
  }
}

}  // namespace gasket::launch
