// The control channel over TCP on loopback. The test turns each rank's event loop itself, and so
// decides what happens first.
#include "runtime/control/channel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "test/support/process.h"

namespace gasket {
namespace {

using namespace std::chrono_literals;
using test::eventually;

constexpr auto kSilenceLimit = 2s;

// Rank 0 sends numbers to rank 1, which is on another host.
class TwoHosts : public testing::Test {
 protected:
  struct Side {
    Side(Job its_job, FileDescriptor listener)
        : job(std::move(its_job)), channel(job, events, kSilenceLimit, std::move(listener)) {
      channel.on_loss([this](Rank, Loss) { ++losses; });
      channel.on(Topic::gather, [this](const ControlMessage& message) {
        numbers.push_back(ByteReader(message.bytes).get<int>());
      });
    }
    void turn() {
      events.dispatch();
      events.run_timers();
    }

    Job job;
    EventLoop events;
    Channel channel;
    int losses = 0;
    std::vector<int> numbers;
  };

  TwoHosts() {
    job_.local_size = 1;
    job_.hosts = {{"a", {loopback_address()}}, {"b", {loopback_address()}}};
    job_.members = {{0, 0, -1}, {1, port_of(listener_.get()), -1}};
    fill_randomly(job_.secret);
    sender_.emplace(job_, FileDescriptor());
  }

  void start_receiver() {
    job_.rank = 1;
    receiver_.emplace(job_, std::move(listener_));
  }

  void send(int number, std::size_t padding = 0) {
    sender_->channel.send(1, Topic::gather,
                          ByteWriter().put(number).put_raw(Bytes(padding)).view());
  }

  bool receiver_gets(std::size_t count) {
    return eventually(
        [&] {
          sender_->turn();
          receiver_->turn();
          return receiver_->numbers.size() >= count || sender_->losses > 0;
        },
        20s);
  }

  // Rank 1's end of the connection, or -1.
  int accepted_socket() const {
    for (int socket = 0; socket < 256; ++socket) {
      const bool connected = peer_address_of(socket).ss_family == AF_INET;
      if (connected && port_of(socket) == job_.members[1].control_port) return socket;
    }
    return -1;
  }

  FileDescriptor listener_ = listen_on_tcp(true);
  Job job_;
  std::optional<Side> sender_;
  std::optional<Side> receiver_;
};

TEST_F(TwoHosts, ABrokenConnectionLosesNoFrameAndRepeatsNone) {
  start_receiver();
  std::vector<int> sent(60);
  std::iota(sent.begin(), sent.end(), 0);
  for (const int number : sent) {
    // Some frames are receipted, some delivered and not receipted, and some under way.
    send(number, number % 7 * 300);
    if (number % 10 == 4) {
      ASSERT_TRUE(receiver_gets(number + 1));
    }
    if (number % 10 != 9) continue;
    const sockaddr nowhere{AF_UNSPEC, {}};
    ASSERT_EQ(::connect(accepted_socket(), &nowhere, sizeof nowhere), 0);  // resets it
  }
  EXPECT_TRUE(receiver_gets(sent.size()));
  EXPECT_EQ(receiver_->numbers, sent);
  EXPECT_EQ(sender_->losses, 0);
}

TEST_F(TwoHosts, AHandshakeThatExpiresUnreadStillDeliversItsFrames) {
  start_receiver();
  send(7);
  // The sender goes last, so the receiver has read neither its proof nor its frame.
  ASSERT_TRUE(eventually([&] {
    receiver_->events.dispatch();
    sender_->turn();
    return sender_->channel.has_sent_all();
  }));
  // It might end now, trusting that the kernel has all.
  sender_.reset();
  std::this_thread::sleep_for(kSilenceLimit);
  receiver_->events.run_timers();
  EXPECT_THAT(receiver_->numbers, testing::ElementsAre(7));
}

TEST_F(TwoHosts, AHostThatHangsUpIsNotSilent) {
  send(7);
  const Deadline long_enough(kSilenceLimit + 500ms);
  eventually([&] {
    const FileDescriptor turned_away(::accept(listener_.get(), nullptr, nullptr));
    sender_->turn();
    return long_enough.passed();
  });
  start_receiver();
  EXPECT_TRUE(receiver_gets(1));
  EXPECT_THAT(receiver_->numbers, testing::ElementsAre(7));
  EXPECT_EQ(sender_->losses, 0);
}

}  // namespace
}  // namespace gasket
