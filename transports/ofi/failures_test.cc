// Peers that vanish, links that break and memory that goes.
#include "transports/ofi/test_job.h"

namespace gasket::ofi {
namespace {

using testing::HasSubstr;

TEST_P(TcpProvider, APeerThatVanishesGivesEverythingBackAndHarmsNoOther) {
  TestRank &origin = add(), &victim = add(), &survivor = add();
  TestMemory &here = memory(origin, 32 * kMiB), &there = memory(victim, 32 * kMiB);
  exchange(origin, victim);
  idle_ = &victim;
  for (const Opcode opcode : {Opcode::read, Opcode::write, Opcode::write}) {
    post(origin, victim, transfer(opcode, here, there, 32 * kMiB));
  }
  post(victim, origin, transfer(Opcode::write, there, here, 32 * kMiB));
  victim.serve();
  origin.serve();
  // Only the victim's own polling can answer this.
  const Operation unanswered = flush();
  ASSERT_TRUE(serve_until(
      [&] { return origin.transport->post(1, victim.rank(), {&unanswered, 1}, {}) == 1; }));
  std::ignore = there.local.release();  // as in a process that dies
  victim.transport.reset();
  exchange(origin, survivor);
  origin.transport->reset(victim.rank());
  EXPECT_TRUE(serve_until([&] { return origin.succeeded + origin.failed == 4; }));
  // The threads of `sockets` may really have finished the transfers before the victim went.
  EXPECT_GE(origin.failed, std::string_view(GetParam()) == "sockets" ? 1 : 2);
  exchange(origin, survivor);
}

TEST_P(TcpProvider, AWriteWithAStaleKeyIsNoticedAndTheLinkRecovers) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64, 1), &deleted = memory(target, 64),
             &destination = memory(target, 64);
  exchange(origin, target);
  while_serving([&] { deleted.local.reset(); });
  post(origin, target, transfer(Opcode::write, source, deleted, 64));
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  post(origin, target, flush());
  ASSERT_TRUE(serve_until([&] {
    origin.transport->request_completion(0, target.rank());
    return origin.failures.contains(target.rank());
  }));
  EXPECT_THAT(origin.failures[target.rank()], HasSubstr("to rank 1 on host"));
  EXPECT_THAT(deleted.bytes, testing::Each(0));

  serve_for(100ms);
  for (TestRank* rank : {&origin, &target}) {
    rank->transport->reset(1 - rank->rank());
    rank->failures.clear();
  }
  post(origin, target, transfer(Opcode::write, source, destination, 64));
  exchange(origin, target);
  EXPECT_EQ(destination.bytes, source.bytes);
}

TEST_P(TcpProvider, AResetOfOneSideLosesNothing) {
  TestRank &one = add(), &other = add();
  for (int turn = 0; turn < 4; ++turn) {
    exchange(one, other);
    send(other, one);
    one.transport->reset(other.rank());
    ASSERT_TRUE(serve_until([&] { return one.messages == 2U * turn + 2; }));
  }
  EXPECT_TRUE(one.failures.empty() && other.failures.empty());
}

TEST_P(TcpProvider, MemoryIsLeftAloneOnceDeregistered) {
  TestRank &origin = add(), &target = add();
  TestMemory &source = memory(origin, 64 * kMiB, 1), &destination = memory(target, 64 * kMiB);
  post(origin, target, transfer(Opcode::write, source, destination, 64 * kMiB));
  const volatile std::uint8_t& first = destination.bytes.front();
  ASSERT_TRUE(serve_until([&] { return first == 1; }));
  while_serving([&] { destination.local.reset(); });
  std::memset(destination.bytes.data(), 0, destination.bytes.size());
  ASSERT_TRUE(serve_until([&] { return origin.succeeded + origin.failed == 1; }));
  serve_for(50ms);
  EXPECT_EQ(std::memchr(destination.bytes.data(), 1, destination.bytes.size()), nullptr);
}

// Of two ranks one has called the other, so both orders are tried.
TEST_P(TcpProvider, APeerWhoseAccessIsRevokedChangesNoMemory) {
  constexpr std::size_t kSize = 64 * kMiB;
  TestRank &lower = add(), &survivor = add(), &higher = add(), &bystander = add();
  TestMemory& own = memory(survivor, kSize);
  exchange(survivor, bystander);
  for (TestRank* dead : {&lower, &higher}) {
    TestMemory& theirs = memory(*dead, kSize, 1);
    own.remote = dead->transport->attach(survivor.rank(), own.local->key_for(dead->rank()), {});
    exchange(survivor, *dead);
    post(*dead, survivor, transfer(Opcode::write, theirs, own, kSize));
    const volatile std::uint8_t& first = own.bytes.front();
    ASSERT_TRUE(serve_until([&] { return first == 1; }));
    survivor.transport->revoke_access(dead->rank());
    survivor.transport->drain();
    std::ranges::fill(own.bytes, 0);

    ASSERT_TRUE(serve_until([&] { return dead->succeeded + dead->failed == 1; }));
    dead->transport->reset(survivor.rank());
    const Operation again = transfer(Opcode::write, theirs, own, kMiB);
    serve_until([&] { return dead->transport->post(0, survivor.rank(), {&again, 1}, {}) == 1; },
                1s);
    serve_for(100ms);
    EXPECT_EQ(std::memchr(own.bytes.data(), 1, kSize), nullptr);
    survivor.transport->reset(dead->rank());
    dead->transport->reset(survivor.rank());
  }
  exchange(survivor, bystander);
  EXPECT_FALSE(survivor.failures.contains(bystander.rank()));
}

TEST_P(TcpProvider, DeregisteringDoesNotWaitForAPeerThatWasGivenUp) {
  TestRank &survivor = add(), &silent = add();
  TestMemory& own = memory(survivor, 64);
  exchange(survivor, silent);
  survivor.transport->reset(silent.rank());
  const std::uint64_t posts = survivor.transport->counters().posts;
  own.local.reset();
  EXPECT_EQ(survivor.transport->counters().posts, posts);
}

TEST_P(TcpProvider, APeerThatCannotBeConnectedIsReported) {
  TestRank &origin = add({{{"GASPI_FAILURE_TIMEOUT", "1"}}}), &target = add();
  EXPECT_EQ(origin.transport->post(0, target.rank(), {}, {bytes_of(kMiB), {}}), 0);
  target.serve();  // gives its address
  target.transport.reset();
  send(origin, target);
  EXPECT_TRUE(serve_until([&] { return origin.failures.contains(target.rank()); }));
}

}  // namespace
}  // namespace gasket::ofi
