// Joins a job through the agent that gaspi_run has started on this host.

#include <atomic>
#include <mutex>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/socket_address.h"
#include "runtime/bootstrap/environment.h"
#include "runtime/bootstrap/frame.h"
#include "runtime/bootstrap/stream.h"
#include "runtime/plugin/bootstrap.h"

namespace gasket::launch {
namespace {

FileDescriptor connect_to_agent(std::string_view name) {
  FileDescriptor socket(
      checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket"));
  const auto address = SocketAddress::local(name);
  while (::connect(socket.get(), address.get(), address.length) != 0) {
    if (errno == EINTR) continue;
    throw Error(Status::bad_environment,
                text("cannot reach gaspi_run: the job that {} names has ended, or runs in another "
                     "network namespace",
                     kAgentVariable));
  }
  checked(::fcntl(socket.get(), F_SETFL, O_NONBLOCK), "cannot set up a socket");
  return socket;
}

class AgentBootstrap final : public Bootstrap {
 public:
  static Offer query(Services&) {
    if (variable(kAgentVariable).empty()) return Offer::decline("not started by gaspi_run");
    return {80, "started by gaspi_run"};
  }
  static std::unique_ptr<Bootstrap> open(Services&) { return std::make_unique<AgentBootstrap>(); }

  AgentBootstrap() {
    const auto parts = split(variable(kAgentVariable), ':');
    if (parts.size() != 2 || rank_ >= size_ || size_ > kMaxRanks) {
      throw Error(
          Status::bad_environment,
          text("{}, GASPI_RANK or GASPI_NRANKS is not as gaspi_run set it", kAgentVariable));
    }
    socket_ = connect_to_agent(parts[0]);
    send(Frame::of(Kind::join, rank_, kProtocolVersion).with(parts[1]));
  }

  // The agent heeds only the first parting.
  ~AgentBootstrap() override { send(Frame::of(Kind::leave, rank_, Parting::gave_up)); }

  Rank rank() const override { return rank_; }
  Rank size() const override { return size_; }

  std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline& deadline) override {
    if (!std::exchange(exchanging_, true)) send(Frame::of(Kind::contribution, rank_).with(mine));
    do {
      receive();
      if (gathered_) {
        exchanging_ = false;
        return std::exchange(gathered_, std::nullopt);
      }
      if (!refusal_.empty()) throw Error(Status::error, refusal_);
    } while (await_descriptor(socket_.get(), POLLIN, deadline));
    return std::nullopt;
  }

  int descriptor() const override { return socket_.get(); }

  std::vector<Rank> take_deaths() override {
    const std::scoped_lock lock(receiving_);
    receive();
    return std::exchange(deaths_, {});
  }

  void report(Report what) override {
    if (what == Report::finished) {
      send(Frame::of(Kind::leave, rank_, Parting::finished));
    } else if (what == Report::failures_watched) {
      send(Frame::of(Kind::failures_watched, rank_));
    } else if (what == Report::ignores_failures) {
      send(Frame::of(Kind::ignores_failures, rank_));
    } else if (const std::uint32_t round = unanswered_round_.exchange(0); round != 0) {
      send(Frame::of(Kind::blocked, rank_, round, std::uint8_t(what == Report::blocked)));
    }
  }

  bool kill(Rank victim) override { return send(Frame::of(Kind::kill, victim)); }

 private:
  bool send(const Frame& frame) {
    // A forked child shares the socket, but does not speak for the rank.
    if (::getpid() != owner_) return false;
    const std::scoped_lock lock(sending_);
    return send_whole(socket_.get(), frame.encode());
  }

  void receive() {
    FrameReader::Read read{};
    while (!agent_gone_ && (read = reader_.read_from(socket_.get())) == FrameReader::Read::some) {
      while (const auto frame = reader_.next()) note(*frame);
    }
    if (read != FrameReader::Read::end) return;
    agent_gone_ = true;
    if (refusal_.empty()) refusal_ = "gaspi_run has ended, or does not know this process";
    silence(socket_.get());
  }

  void note(const Frame& frame) {
    ByteReader reader(frame.payload);
    reader.get_raw(2 * sizeof(Incarnation));
    if (frame.kind == Kind::death) {
      deaths_.push_back(frame.subject);
    } else if (frame.kind == Kind::inquiry) {
      unanswered_round_ = reader.get<std::uint32_t>();
    } else if (!refusal_.empty()) {
      return;
    } else if (frame.kind == Kind::refusal) {
      refusal_ = as_text(reader.rest());
    } else {
      gathered_.emplace(size_);
      for (Bytes& part : *gathered_) {
        const ByteView bytes = reader.get_bytes();
        part.assign(bytes.begin(), bytes.end());
      }
    }
  }

  const Rank rank_ = required_number("GASPI_RANK");
  const Rank size_ = required_number("GASPI_NRANKS");
  const pid_t owner_ = ::getpid();
  FileDescriptor socket_;
  std::mutex sending_;
  std::mutex receiving_;
  FrameReader reader_;
  bool exchanging_ = false;
  bool agent_gone_ = false;
  std::optional<std::vector<Bytes>> gathered_;
  std::string refusal_;
  std::vector<Rank> deaths_;
  std::atomic<std::uint32_t> unanswered_round_{0};
};

}  // namespace
}  // namespace gasket::launch

GASKET_COMPONENT(gasket::Bootstrap, "gaspi_run", gasket::launch::AgentBootstrap::query,
                 gasket::launch::AgentBootstrap::open);
