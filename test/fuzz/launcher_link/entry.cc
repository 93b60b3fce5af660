#include <sys/socket.h>

#include "launcher/agent/plan.h"
#include "launcher/agent/rank_door.h"
#include "launcher/job/roster.h"
#include "runtime/base/socket_address.h"
#include "runtime/base/text.h"
#include "runtime/bootstrap/stream.h"
#include "test/fuzz/input.h"

namespace gasket::launch {
namespace {

// What gaspi_run and its agents do with a frame, short of starting or signalling any process.
class FrameTaker {
 public:
  explicit FrameTaker(EventLoop& loop)
      : roster_(loop, placement_, {},
                {[](const Frame&) {}, fuzz::require_one_line, fuzz::require_one_line}) {}

  void take(const Frame& frame) {
    if (frame.kind != Kind::plan) return roster_.note(frame);
    ByteReader reader(frame.payload);
    const Bytes encoded = Plan::decode(reader).encode();
    ByteReader again(encoded);
    fuzz::require(Plan::decode(again).encode() == encoded, "an agent passes its plan on unchanged");
  }

 private:
  static Placement three_ranks() {
    Placement placement;
    placement.add("host", 3);
    return placement;
  }

  const Placement placement_ = three_ranks();
  Roster roster_;
};

void read_link(const fuzz::InputFile& file) {
  EventLoop loop;
  FrameTaker taker(loop);
  bool closed = false;
  Link link(
      loop, FileDescriptor(::open(file.path().c_str(), O_RDONLY | O_CLOEXEC)),
      {[&](const Frame& frame) { taker.take(frame); }, [&](const std::string&) { closed = true; }});
  link.expect_greeting("hello\n", [](const std::string&) {});
  try {
    link.catch_up();
    fuzz::require(closed, "a link closes at its end");
  } catch (const std::exception& error) {
    fuzz::require_one_line(error.what());
  }
}

// Plays rank 0, or a stranger, and returns when the agent has hung up.
void visit_door(bool has_token, ByteView bytes) {
  EventLoop loop;
  FrameTaker taker(loop);
  RankDoor door(loop, {0}, [&](const Frame& frame) {
    fuzz::require(has_token, "a stranger is not heard");
    taker.take(frame);
  });
  const std::vector<std::string> name_and_token = split(door.address(), ':');
  const auto address = SocketAddress::local(name_and_token[0]);
  const FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  fuzz::require(::connect(socket.get(), address.get(), address.length) == 0, "the agent listens");
  if (has_token) {
    send_whole(socket.get(),
               Frame::of(Kind::join, 0, kProtocolVersion).with(name_and_token[1]).encode());
  }
  send_whole(socket.get(), bytes);
  ::shutdown(socket.get(), SHUT_WR);
  bool hung_up = false;
  const Subscription readable = loop.when_readable(socket.get(), [&] { hung_up = true; });
  loop.run_until([&] { return hung_up; });
}

}  // namespace
}  // namespace gasket::launch

// The first byte says what the rest is: a stranger's bytes at an agent's socket, a rank's frames
// there, or what comes through ssh.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  constexpr std::size_t kLongestInput = 65536;  // it must fit into the socket
  if (size == 0 || size > kLongestInput) return 0;
  if (data[0] % 3 == 2) {
    launch::read_link(fuzz::InputFile(data + 1, size - 1));
  } else {
    launch::visit_door(data[0] % 3 == 1, as_bytes(std::span(data, size)).subspan(1));
  }
  return 0;
}
