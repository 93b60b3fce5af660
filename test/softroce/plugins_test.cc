// The verbs and roce plugins against the transport interface, in orders of events that a job cannot
// be made to produce. It needs an Ethernet adapter.
#include <gmock/gmock.h>
#include <poll.h>

#include <random>
#include <thread>

#include "test/softroce/connection_manager.h"
#include "test/softroce/node.h"

namespace gasket::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::size_t kNotInline = 1000;

class Plugin : public testing::TestWithParam<std::string> {
 protected:
  void wait_for(Node& node, Rank peer, std::size_t completions, Lane lane = 0) {
    network.run_until([&] {
      node.transport->request_completion(lane, peer);
      return node.completions.size() == completions;
    });
  }

  void greet(Node& from, Node& to, Lane lane = 0) {
    to.messages.clear();
    from.post(lane, to.rank(), {}, "hello");
    network.run_until([&] { return !to.messages.empty() || !from.failures.empty(); });
    EXPECT_THAT(to.messages, ElementsAre(std::pair(from.rank(), "hello")))
        << testing::PrintToString(from.failures);
  }

  void wait_for_queue_pairs(std::uint64_t each) {
    network.run_until([&] {
      return a.transport->counters().connections == each &&
             b.transport->counters().connections == each;
    });
  }

  static void put_to_sleep(Node& node) {
    while (!node.transport->arm()) node.transport->progress();
    node.asleep = true;
  }

  static bool is_woken(const Node& node, int milliseconds) {
    pollfd descriptor{node.transport->descriptor(), POLLIN, 0};
    return ::poll(&descriptor, 1, milliseconds) == 1;
  }

  Operation notified_write(std::size_t id, std::size_t size = 8) {
    Operation write = a.operation(Opcode::write, id, b, 0, size);
    write.has_immediate = true;
    write.immediate = id;
    return write;
  }

  Network network{GetParam()};
  Node& a = network.add();
  Node& b = network.add({{"GASPI_IB_MTU", "512"}, {"GASPI_IB_TRAFFIC_CLASS", "104"}});
};

TEST_P(Plugin, MovesDataBetweenUnequalMtus) {
  for (std::size_t index = 0; index < 4096; ++index) a.word(index) = index + 1;
  a.post(0, 1, {notified_write(0xfedcba98, 4096 * 8)}, "trailer");
  network.run_until([&] { return !b.messages.empty(); });
  EXPECT_THAT(b.immediates, ElementsAre(0xfedcba98));
  EXPECT_EQ(std::memcmp(a.memory.data(), b.memory.data(), 4096 * 8), 0);

  a.word(4095) = 0;
  a.post(0, 1, {a.operation(Opcode::read, 1, b, 0, 4096 * 8), a.operation(Opcode::flush, 2, b)});
  wait_for(a, 1, 3);
  EXPECT_EQ(a.word(4095), 4096U);
  for (const auto& [id, outcomes] : a.completions) EXPECT_THAT(outcomes, ElementsAre(true)) << id;
}

TEST_P(Plugin, ReadsCompleteThoughNobodyAsks) {
  for (std::size_t id = 0; id < 300; ++id) {
    a.post(0, 1, {a.operation(Opcode::read, id, b)});
  }
  network.run_until([&] { return a.completions.size() == 300; });
  EXPECT_LE(a.transport->counters().signalled, 300U / 16);
}

TEST_P(Plugin, AtomicsReachEveryRankAndItself) {
  std::size_t done = 0;
  for (Node* target : {&a, &b}) {
    target->word(1) = 40;
    Operation add = a.operation(Opcode::fetch_add, ++done, *target, 8);
    add.operand = 2;
    a.post(16, target->rank(), {add});
    wait_for(a, target->rank(), done, 16);
    EXPECT_EQ(a.last_old_value, 40U);

    Operation swap = a.operation(Opcode::compare_swap, ++done, *target, 8);
    swap.expected = 42;
    swap.operand = 7;
    a.post(16, target->rank(), {swap});
    wait_for(a, target->rank(), done, 16);
    EXPECT_EQ(a.last_old_value, 42U);
    EXPECT_EQ(target->word(1), 7U);
  }
}

TEST_P(Plugin, BothSidesAskAtOnceOnEveryLane) {
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    a.transport->post(lane, 1, {}, {bytes_of(lane), {}});
    b.transport->post(lane, 0, {}, {bytes_of(lane), {}});
  }
  for (Lane lane = 0; lane < kLaneCount; ++lane) {
    greet(a, b, lane);
    greet(b, a, lane);
  }
  EXPECT_EQ(a.transport->counters().connections, kLaneCount);
  EXPECT_EQ(b.transport->counters().connections, kLaneCount);
}

TEST_P(Plugin, ASlowReceiverLosesNothing) {
  greet(a, b);
  b.messages.clear();
  b.asleep = true;
  const auto content = [](std::size_t index) {
    return std::to_string(index) + std::string(index % 50 == 0 ? 4000 : index % 7, '.');
  };
  std::size_t sent = 0;
  const auto send_next = [&] {
    const std::string message = content(sent);
    sent += a.transport->post(0, 1, {}, {as_bytes(std::span(message)), {}});
  };
  for (int tries = 0; tries < 1500; ++tries) send_next();
  ASSERT_LT(sent, 1500U) << "the sender was never held back";
  EXPECT_FALSE(a.transport->arm()) << "nothing would announce that there is room again";

  b.asleep = false;
  network.run_until([&] {
    if (sent < 1500) send_next();
    return b.messages.size() == 1500;
  });
  for (std::size_t index = 0; index < 1500; ++index) {
    ASSERT_EQ(b.messages[index].second, content(index));
  }
}

TEST_P(Plugin, ASleeperIsWokenByUrgentMessagesAndOnlyByManyImmediates) {
  greet(a, b);
  // The manager's last event would wake the sleeper too. Arming looks at events at once.
  network.run_until([&] {
    for (Node* node : {&b, &a}) node->transport->arm();
    return connection_manager_is_idle();
  });
  for (std::size_t round = 0, id = 1; round < 2; ++round) {
    put_to_sleep(b);
    for (int count = 0; count < 100; ++count) a.post(0, 1, {notified_write(id++)});
    ASSERT_EQ(a.transport->post(0, 1, {}, {bytes_of(round), {}, false}), 1);
    a.post(0, 1, {a.operation(Opcode::flush, id++, b)});
    wait_for(a, 1, id - 1);
    EXPECT_FALSE(is_woken(b, 0));
    for (int count = 0; count < 300; ++count) a.post(0, 1, {notified_write(id++)});
    EXPECT_TRUE(is_woken(b, 60000));

    b.asleep = false;
    network.run_until([&] { return b.immediates.size() == 400 * (round + 1); });
    put_to_sleep(b);
    a.post(0, 1, {}, "wake up");
    EXPECT_TRUE(is_woken(b, 60000));
  }
}

TEST_P(Plugin, AFailedQueuePairCompletesEverythingOnce) {
  greet(a, b);
  std::vector<Operation> writes(100);
  for (std::size_t id = 0; id < writes.size(); ++id) {
    writes[id] = a.operation(Opcode::write, id, b, 0, kNotInline);
  }
  writes[40].remote_offset = Node::kMemory;
  a.post(0, 1, writes);
  wait_for(a, 1, 100);
  a.transport->reset(1);
  b.transport->reset(0);
  wait_for_queue_pairs(0);
  for (const auto& [id, outcomes] : a.completions)
    EXPECT_THAT(outcomes, ElementsAre(id < 40)) << id;
  EXPECT_THAT(a.failures, ElementsAre(AllOf(HasSubstr(" port "), HasSubstr("to rank 1"),
                                            HasSubstr("refused access"))));
  a.failures.clear();
  greet(a, b);
}

TEST_P(Plugin, APeerThatLeavesCausesNoFailureIfNothingWasLost) {
  greet(a, b);
  a.post(0, 1, {notified_write(1, kNotInline), a.operation(Opcode::flush, 2, b)});
  wait_for(a, 1, 2);
  b.transport->reset(0);
  wait_for_queue_pairs(0);
  EXPECT_THAT(a.failures, IsEmpty());
  greet(a, b);
}

TEST_P(Plugin, RequestsToAVanishedPeerFail) {
  Node& impatient = network.add({{"GASPI_FAILURE_TIMEOUT", "1"}});
  greet(impatient, a);
  greet(impatient, b);
  const Operation to_a = impatient.operation(Opcode::write, 0, a, 0, kNotInline);
  const Operation to_b = impatient.operation(Opcode::write, 1, b, 0, kNotInline);
  for (Node* node : {&a, &b}) {
    node->asleep = true;
    node->registered.reset();
    node->transport.reset();
  }
  impatient.post(0, 0, {to_a});
  impatient.post(0, 1, {to_b});
  impatient.transport->reset(0);
  wait_for(impatient, 1, 2);
  for (const auto& [id, outcomes] : impatient.completions)
    EXPECT_THAT(outcomes, ElementsAre(false));
  EXPECT_THAT(impatient.failures,
              ElementsAre(AllOf(HasSubstr("to rank 1"), HasSubstr("the peer does not answer"))));
}

TEST_P(Plugin, ResetsAtAnyPointOfTheHandshakeLeaveOneLink) {
  std::minstd_rand random(5);  // NOLINT: the same steps on every run
  for (int step = 0; step < 200; ++step) {
    Node& node = network[random() % 2];
    const Rank other = 1 - node.rank();
    switch (random() % 6) {
      case 0:
        node.transport->reset(other);
        break;
      case 1:
      case 2:
        node.transport->post(0, other, {}, {});
        break;
      default:
        node.transport->progress();
        if (node.control.empty()) break;
        node.transport->handle_control({other, node.control.front().second, {}, {}, {}});
        node.control.pop_front();
    }
  }
  network.run_until([&] { return a.control.empty() && b.control.empty(); });
  greet(a, b);
  greet(b, a);
  wait_for_queue_pairs(1);
}

INSTANTIATE_TEST_SUITE_P(Both, Plugin, testing::Values("verbs", "roce"),
                         [](const auto& test) { return test.param; });

TEST(Roce, ACallerFromAnotherJobIsRejected) {
  Network network("roce");
  Node& stranger = network.add({{"GASPI_FAILURE_TIMEOUT", "1"}});
  const Node& callee = network.add();
  stranger.token = {11, 23};
  stranger.post(0, 1, {}, "hello");
  EXPECT_THAT(stranger.failures, ElementsAre(HasSubstr("REJECTED")));
  EXPECT_THAT(callee.messages, IsEmpty());
}

// To the transport, a suspension is a time in which nobody calls it.
TEST(Roce, ACallOutlastsASuspensionOfBothSides) {
  Network network("roce");
  Node& caller = network.add({{"GASPI_FAILURE_TIMEOUT", "1"}});
  Node& callee = network.add();
  caller.transport->post(0, 1, {}, {});
  network.step();
  callee.asleep = true;
  pollfd request{callee.transport->descriptor(), POLLIN, 0};
  network.run_until([&] { return ::poll(&request, 1, 0) == 1; });
  std::this_thread::sleep_for(std::chrono::milliseconds(3500));

  callee.asleep = false;
  caller.post(0, 1, {}, "hello");
  EXPECT_THAT(caller.failures, IsEmpty());
}

TEST(Roce, ARejectedCallIsTriedAgain) {
  Network network("roce");
  Node& caller = network.add();
  Node& callee = network.add();
  callee.token = {11, 23};
  caller.transport->post(0, 1, {}, {});
  network.step();
  callee.asleep = true;
  pollfd request{callee.transport->descriptor(), POLLIN, 0};
  network.run_until([&] { return ::poll(&request, 1, 0) == 1; });
  callee.transport->progress();

  callee.token = caller.token;
  callee.asleep = false;
  caller.post(0, 1, {}, "hello");
  EXPECT_THAT(caller.failures, IsEmpty());
}

}  // namespace
}  // namespace gasket::test
