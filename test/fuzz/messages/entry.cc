#include <poll.h>

#include "runtime/base/system.h"
#include "runtime/runtime.h"
#include "test/fuzz/input.h"

namespace gasket::fuzz {
namespace {

class PairBootstrap final : public Bootstrap {
 public:
  Rank rank() const override { return 0; }
  Rank size() const override { return 2; }
  std::optional<std::vector<Bytes>> exchange(ByteView, const Deadline&) override { return {}; }
};

// Rank 0 of two, with no transport.
Runtime::Founding founding() {
  Runtime::Founding made{};
  made.job = {.local_size = 2, .hosts = {{"host", {}}}, .members = {{0, 0, -1}, {0, 0, -1}}};
  fill_randomly(made.job.secret);
  made.limits = {16, 1, 2, 2, 64, 4, 4, 4096, 4096, 8, 64, 64, 64};
  return made;
}

void wait_until_readable(int socket) {
  require(await_descriptor(socket, POLLIN, Deadline(std::chrono::milliseconds(60000))),
          "the rank answers or hangs up");
}

// Plays rank 1, or a stranger, and returns when rank 0 has hung up.
void dial(const Job& job, bool proves_job, ByteView bytes) {
  FileDescriptor socket;
  require(start_connecting(SocketAddress::local(local_socket_name(job, 0)), socket) == 0,
          "it listens");
  std::array<std::byte, sizeof(Challenge)> answer;
  if (proves_job) {
    const Hello hello{1, 0, {}};
    send_some(socket.get(), bytes_of(hello));
    wait_until_readable(socket.get());
    require(receive_some(socket.get(), answer) == sizeof answer, "a rank is challenged");
    const Nonce nonce = ByteReader(answer).get<Challenge>().nonce;
    send_some(socket.get(), bytes_of(dialler_signature(job, hello, nonce)));
  }
  send_some(socket.get(), bytes);
  ::shutdown(socket.get(), SHUT_WR);
  do {
    wait_until_readable(socket.get());
  } while (receive_some(socket.get(), answer) >= 0);
}

}  // namespace
}  // namespace gasket::fuzz

// The first byte says what the rest is: a stranger's bytes on the control channel, a rank's frames
// there, or the records of a transport's message.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  if (size == 0) return 0;
  const ByteView bytes = as_bytes(std::span(data, size)).subspan(1);
  // Reading the settings would take longer than all the rest.
  static Environment environment({});
  log::set_level("off");
  environment.bootstrap = std::make_unique<fuzz::PairBootstrap>();
  Runtime runtime(environment, fuzz::founding());
  runtime.channel.on(Topic::kill, {});
  SegmentDescriptor segment;
  runtime.segments.add(0, {Segment::Shape::Kind::untouched, 4096}, segment);

  if (data[0] % 3 == 2) {
    try {
      runtime.receiver.received(0, bytes);
    } catch (const std::exception&) {
      // This is how the core refuses a message; its transport's link then counts as broken.
    }
    runtime.progress.drain();
  } else {
    fuzz::dial(runtime.job, data[0] % 3 == 1, bytes);
    if (data[0] % 3 == 0)
      fuzz::require(runtime.channel.messages_sent() == 0 && runtime.membership.epoch() == 0,
                    "a stranger changes nothing");
  }
  return 0;
}
