// Transfers, messages and sleep between healthy ranks.
#include <poll.h>

#include <numeric>

#include "transports/ofi/test_job.h"

namespace gasket::ofi {
namespace {

TEST_P(AnyProvider, AMessageTrailsItsWriteAndAReadSeesIt) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 5 * kMiB), &copy = memory(origin, 5 * kMiB),
             &destination = memory(target, 5 * kMiB);
  target.on_message = [&](ByteView) { EXPECT_TRUE(destination.bytes == source.bytes); };
  std::size_t operations = 0;
  std::size_t messages = 0;
  for (const std::size_t size : {1UL, 129UL, 16385UL, 4 * kMiB + 3}) {
    std::iota(&source.bytes[7], &source.bytes[7 + size], std::uint8_t(size));
    post(origin, target, transfer(Opcode::write, source, destination, size, 7));
    if (!origin.transport->capabilities().ordered) {
      post(origin, target, flush());
      ++operations;
    }
    send(origin, target);
    post(origin, target, transfer(Opcode::read, copy, destination, size, 7));
    operations += 2;
    ++messages;
    ASSERT_TRUE(
        serve_until([&] { return origin.succeeded == operations && target.messages == messages; }));
    EXPECT_TRUE(copy.bytes == source.bytes) << size;
  }
}

TEST_P(AnyProvider, EachReadOfABatchLandsInItsOwnPlace) {
  TestRank &origin = add(), &target = add();
  TestMemory &here = memory(origin, 200), &there = memory(target, 200);
  std::iota(there.bytes.begin(), there.bytes.end(), 1);
  std::vector<std::uint8_t> expected(200);
  std::vector<Operation> reads;
  for (std::size_t size = 11; size > 0; --size) {
    reads.push_back(transfer(Opcode::read, here, there, size, 15 * size));
    std::copy_n(&there.bytes[15 * size], size, &expected[15 * size]);
  }
  std::span<const Operation> rest = reads;
  ASSERT_TRUE(serve_until([&] {
    rest = rest.subspan(origin.transport->post(0, target.rank(), rest, {}));
    return origin.succeeded == reads.size();
  }));
  EXPECT_EQ(here.bytes, expected);
}

TEST_P(AnyProvider, AFlushWaitsForTheTarget) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64, 1), &destination = memory(target, 64);
  exchange(origin, target);
  idle_ = &target;
  send(origin, target);
  post(origin, target, flush());
  serve_for(50ms);
  EXPECT_EQ(origin.succeeded, 0);
  idle_ = nullptr;
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  post(origin, target, flush());
  ASSERT_TRUE(serve_until([&] { return origin.succeeded == 3; }));
  EXPECT_EQ(target.messages, 2);
  EXPECT_EQ(destination.bytes, source.bytes);
}

TEST_P(AnyProvider, ASlowReceiverHoldsTheSenderBackAndLosesNothing) {
  TestRank &sender = add(), &receiver = add();
  exchange(sender, receiver);
  const Bytes filler(sender.transport->capabilities().max_message - 8, std::byte(7));
  const auto tail_of = [&](std::uint64_t number) {
    return ByteView(filler).first(number % 50 == 49 ? filler.size() : number % 300);
  };
  std::uint64_t expected = 0;
  receiver.on_message = [&](ByteView message) {
    ByteReader reader(message);
    EXPECT_EQ(reader.get<std::uint64_t>(), expected);
    EXPECT_TRUE(std::ranges::equal(reader.rest(), tail_of(expected++)));
  };

  idle_ = &receiver;
  std::uint64_t sent = 0;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    sent += sender.transport->post(0, receiver.rank(), {}, {bytes_of(sent), tail_of(sent)});
    sender.serve();
  }
  EXPECT_LE(sent, 128);
  idle_ = nullptr;
  for (; sent < 1000; ++sent) send(sender, receiver, bytes_of(sent), tail_of(sent));
  EXPECT_TRUE(serve_until([&] { return expected == sent; }));
}

TEST_P(TcpProvider, ASleepingTargetIsWokenOnlyByTraffic) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 8 * kMiB, 3), &destination = memory(target, 8 * kMiB);
  std::atomic<std::size_t> rounds = 0;
  std::atomic<bool> asleep = false;
  std::atomic<bool> done = false;
  idle_ = &target;
  std::thread service([&] {
    for (; !done; ++rounds) {
      if (target.serve() || !target.transport->arm()) continue;
      pollfd files[] = {{target.doorbell.get(), POLLIN, 0},
                        {target.transport->descriptor(), POLLIN, 0}};
      asleep = true;
      ::poll(files, 2, -1);
      asleep = false;
      eventfd_t rings = 0;
      ::eventfd_read(target.doorbell.get(), &rings);
    }
  });
  for (std::size_t turn = 1; turn <= 3; ++turn) {
    post(origin, target, transfer(Opcode::write, source, destination, 8 * kMiB));
    post(origin, target, flush());
    EXPECT_TRUE(serve_until([&] { return origin.succeeded == 2 * turn; }));
    EXPECT_TRUE(serve_until([&] {
      const std::size_t before = rounds;
      std::this_thread::sleep_for(50ms);
      return asleep && rounds == before;
    }));
  }
  EXPECT_TRUE(destination.bytes == source.bytes);
  done = true;
  target.wake();
  service.join();
}

}  // namespace
}  // namespace gasket::ofi
