// Passive communication and active messages.
#include <atomic>
#include <cstring>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

gaspi_rank_t receive(gaspi_segment_id_t segment, gaspi_offset_t offset, gaspi_size_t size) {
  gaspi_rank_t sender = GASPIX_ALL_RANKS;
  ok(gaspi_passive_receive(segment, offset, &sender, size, GASPI_BLOCK));
  return sender;
}

void expect_nothing_to_receive(gaspi_segment_id_t segment) {
  barrier();
  times_out([&](gaspi_timeout_t timeout) {
    gaspi_rank_t sender = 0;
    return gaspi_passive_receive(segment, 0, &sender, 8, timeout);
  });
  barrier();
}

// Installs a handler on every rank for as long as it lives.
class Handler {
 public:
  using Body = std::function<void(gaspi_rank_t sender, std::span<const std::byte> message)>;

  Handler(gaspi_number_t id, Body body) : id_(id), body_(std::move(body)) {
    ok(gaspix_handler_set(id, run, this));
    barrier();
  }
  ~Handler() {
    barrier();
    ok(gaspix_handler_set(id_, nullptr, nullptr));
  }

  operator gaspi_number_t() const { return id_; }
  std::size_t calls() const { return calls_; }
  void await_calls(std::size_t count) const {
    stay_outside_the_library_until([&] { return calls_ >= count; });
  }

 private:
  static void run(gaspi_rank_t sender, const void* data, gaspi_size_t size, void* state) {
    static std::atomic<int> running = 0;
    require(++running == 1, "handlers run one at a time");
    require(std::uintptr_t(data) % 8 == 0, "a message is aligned to 8 bytes");
    auto& handler = *static_cast<Handler*>(state);
    handler.body_(sender, {static_cast<const std::byte*>(data), size});
    --running;
    ++handler.calls_;
  }

  gaspi_number_t id_;
  Body body_;
  std::atomic<std::size_t> calls_ = 0;
};

RUN_ON_EACH_MEMORY(Passive);

TEST_P(Passive, CarriesEverySizeToAnotherRankAndToItself) {
  std::vector<std::size_t> sizes = telling_sizes(value_of(gaspi_passive_transfer_size_max));
  std::erase(sizes, 0);
  const Segment source(0, sizes.back() + 8, {GetParam()});
  Segment target(1, sizes.back() + 8, {GetParam()});
  for (const bool to_self : {false, true}) {
    const gaspi_rank_t from = to_self ? my_rank() : previous_rank();
    const gaspi_rank_t to = to_self ? my_rank() : next_rank();
    on_threads(2, [&](unsigned thread) {
      for (const std::size_t size : sizes) {
        if (thread == 0) {
          ok(gaspi_passive_send(source, size % 7, to, size, GASPI_BLOCK));
          continue;
        }
        EXPECT_EQ(receive(target, 3, size % 2 == 0 ? size : sizes.back()), from);
        target.expect(3, size, source.pattern_of(from) + size % 7);
        target.verify();
      }
    });
    barrier();
  }
}

TEST(PassiveMessages, FromManySendersArriveOnceAndInOrder) {
  constexpr std::size_t kSize = 1500;
  const std::size_t each = scaled(40, 4);
  const Segment source(0, kSize + each);
  Segment target(1, kSize);
  on_threads(my_rank() == 0 ? 2 : 1, [&](unsigned thread) {
    if (thread == 0) {
      for (std::size_t sent = 0; sent < each; ++sent) {
        ok(gaspi_passive_send(source, sent, 0, kSize, GASPI_BLOCK));
      }
      return;
    }
    std::vector<std::size_t> received(rank_count());
    for (std::size_t left = each * rank_count(); left > 0; --left) {
      const gaspi_rank_t sender = receive(target, 0, kSize);
      target.expect(0, kSize, source.pattern_of(sender) + received.at(sender)++);
      target.verify();
    }
    EXPECT_EQ(received, std::vector<std::size_t>(rank_count(), each));
  });
  expect_nothing_to_receive(target);
}

TEST(PassiveMessages, GoToOneOfSeveralReceivingThreads) {
  constexpr unsigned kPairs = 2;
  const std::size_t each = scaled(40, 4);
  const Segment source(0, 8 * kPairs * each);
  const Segment target(1, 8 * kPairs);
  for (std::size_t message = 0; message < kPairs * each; ++message) {
    std::memcpy(source.data() + 8 * message, &message, 8);
  }
  std::vector<std::atomic<int>> arrivals(kPairs * each);
  on_threads(2 * kPairs, [&](unsigned thread) {
    for (std::size_t done = 0; done < each; ++done) {
      if (thread >= kPairs) {
        const gaspi_offset_t offset = 8 * (done * kPairs + thread - kPairs);
        ok(gaspi_passive_send(source, offset, next_rank(), 8, GASPI_BLOCK));
        continue;
      }
      EXPECT_EQ(receive(target, 8 * thread, 8), previous_rank());
      std::size_t message = 0;
      std::memcpy(&message, target.data() + 8 * thread, 8);
      EXPECT_EQ(++arrivals.at(message), 1);
    }
  });
}

TEST(PassiveMessages, SendWaitsForItsReceiverAndResumesOnce) {
  for (const std::size_t size : {8, 60000}) {
    const Segment source(0, size);
    Segment target(1, size);
    const auto send = [&](gaspi_timeout_t timeout) {
      return gaspi_passive_send(source, 0, next_rank(), size, timeout);
    };
    // The second turn shows that a finished send is forgotten.
    for (int turn = 0; turn < 2; ++turn) {
      target.fill(0, size, {0});
      times_out(send);
      barrier();
      gaspi_rank_t sender = 0;
      test_until_done(
          [&](auto limit) { return gaspi_passive_receive(1, 0, &sender, size, limit); });
      EXPECT_EQ(sender, previous_rank());
      target.expect(0, size, source.pattern_of(sender));
      target.verify();
      test_until_done(send);
      barrier();
    }
    expect_nothing_to_receive(target);
  }
}

TEST(PassiveMessages, PurgeLetsTheSameArgumentsSendAnew) {
  const Segment segment(0, 16);
  for (int turn = 0; turn < 2; ++turn) {
    returns(GASPI_TIMEOUT, gaspi_passive_send(segment, 0, next_rank(), 8, GASPI_TEST));
    ok(gaspi_passive_queue_purge(GASPI_BLOCK));
  }
  barrier();
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(receive(segment, 8, 8), previous_rank());
  expect_nothing_to_receive(segment);
}

TEST(PassiveMessages, ThatArePurgedAgainAndAgainDoNotPileUp) {
  constexpr int kMostPurged = 64;
  const Segment segment(0, 16);
  const auto send = [&](auto limit) { return gaspi_passive_send(0, 0, next_rank(), 8, limit); };
  for (int turn = 0; turn < 4 * kMostPurged; ++turn) {
    returns(GASPI_TIMEOUT, send(GASPI_TEST));
    ok(gaspi_passive_queue_purge(GASPI_BLOCK));
  }
  barrier();
  for (int turn = 0; turn < kMostPurged; ++turn) EXPECT_EQ(receive(segment, 8, 8), previous_rank());
  expect_nothing_to_receive(segment);
  barrier();
  on_threads(2, [&](unsigned thread) {
    if (thread == 0) return ok(send(GASPI_BLOCK));
    EXPECT_EQ(receive(segment, 8, 8), previous_rank());
  });
}

TEST(PassiveMessages, TooLongForTheBufferStayFirstInLine) {
  const Segment source(0, 100);
  Segment target(1, 100);
  const auto send = [&](auto limit) { return gaspi_passive_send(0, 0, next_rank(), 100, limit); };
  returns(GASPI_TIMEOUT, send(GASPI_TEST));
  barrier();
  gaspi_rank_t sender = 0;
  returns(GASPI_ERR_INV_COMMSIZE, gaspi_passive_receive(target, 0, &sender, 99, GASPI_BLOCK));
  target.verify();
  barrier();
  returns(GASPI_TIMEOUT, send(GASPI_TEST));
  barrier();
  EXPECT_EQ(receive(target, 0, 100), previous_rank());
  target.expect(0, 100, source.pattern_of(previous_rank()));
  target.verify();
  ok(send(GASPI_BLOCK));
}

TEST(ActiveMessages, OfEverySizeAreHandledInOrderWithoutTheTargetsHelp) {
  const std::vector<std::size_t> sizes = telling_sizes(value_of(gaspix_message_size_max));
  const std::size_t each = scaled(2500, sizes.size()) / rank_count() + sizes.size();
  std::vector<std::size_t> handled(rank_count());
  const Handler handler(GASPIX_HANDLER_COUNT - 1, [&](gaspi_rank_t sender, auto message) {
    const std::size_t index = handled.at(sender)++;
    const Buffer expected(sizes[index % sizes.size()], {mix({sender, index})});
    require_equal(message, {expected.data(), expected.size()});
  });
  for (std::size_t index = 0; index < each; ++index) {
    const Buffer message(sizes[index % sizes.size()], {mix({my_rank(), index})});
    for (const gaspi_rank_t rank : all_ranks()) {
      post(0, [&] { return gaspix_send(rank, handler, message.data(), message.size(), 0); });
    }
    generate({message.data(), message.size()}, {0});
  }
  handler.await_calls(each * rank_count());
  EXPECT_EQ(handled, std::vector<std::size_t>(rank_count(), each));
}

TEST_P(Passive, AnActiveMessageTrailsTheWritesOfItsQueue) {
  const std::size_t size = scaled(512 * kKiB, 20 * kKiB);
  const Segment source(0, size);
  Segment target(1, size, {GetParam()});
  target.expect(0, size, source.pattern_of(previous_rank()));
  const Handler handler(0, [&](gaspi_rank_t, auto) { target.verify(); });
  ok(gaspi_write(source, 0, next_rank(), target, 0, size, 4, GASPI_BLOCK));
  ok(gaspix_send(next_rank(), handler, nullptr, 0, 4));
  EXPECT_EQ(entries_in(4), 2U);
  handler.await_calls(1);
}

TEST(ActiveMessages, HaveBeenHandledAfterAFlush) {
  constexpr std::size_t kMessages = 50;
  const Segment signals(0, 1);
  const Handler handler(0, [](gaspi_rank_t, auto) {});
  for (std::size_t sent = 0; sent < kMessages; ++sent) {
    ok(gaspix_send(next_rank(), handler, &sent, sizeof sent, 1));
  }
  ok(gaspix_flush(1, next_rank(), GASPI_BLOCK));
  notify(signals, next_rank(), 0);
  take(signals, 0);
  EXPECT_EQ(handler.calls(), kMessages);
}

TEST(ActiveMessages, AreAnsweredEvenInAFlood) {
  const std::size_t requests = scaled(3000, 100);
  const Buffer payload(900, {6});
  const gaspi_rank_t server = next_rank();
  const Handler answer(1, [&](gaspi_rank_t sender, auto message) {
    EXPECT_EQ(sender, server);
    require_equal(message, {payload.data(), payload.size()});
  });
  const Handler request(2, [&](gaspi_rank_t sender, auto) {
    ok(gaspix_reply(sender, answer, payload.data(), payload.size()));
  });
  for (std::size_t sent = 0; sent < requests; ++sent) {
    post(0, [&] { return gaspix_send(server, request, &sent, sizeof sent, 0); });
  }
  answer.await_calls(requests);
  barrier();
  EXPECT_EQ(answer.calls(), requests);
}

TEST(ActiveMessages, MayTestNotificationsAndDeleteAnUnusedSegment) {
  const Segment segment(0, 8);
  ok(gaspi_segment_alloc(1, 8, GASPI_ALLOC_DEFAULT));
  std::atomic<bool> is_handled = false;
  const Handler handler(0, [&](gaspi_rank_t, auto) {
    ok(gaspi_notify_reset(segment, 0, nullptr));
    ok(gaspi_segment_delete(1));
    is_handled = true;
  });
  ok(gaspix_send(next_rank(), handler, nullptr, 0, 0));
  wait_for_queue();
  sleep_until([&] { return is_handled.load(); });
}

TEST(ActiveMessages, ReplacingAHandlerWaitsForTheOldOne) {
  enum Stage { idle, running, finished };
  std::atomic<Stage> stage = idle;
  const Handler handler(0, [&](gaspi_rank_t, auto) {
    stage = running;
    sleep_milliseconds(20);
    stage = finished;
  });
  on_threads(2, [&](unsigned thread) {
    if (thread == 0) return ok(gaspix_send(next_rank(), handler, nullptr, 0, 0));
    sleep_until([&] { return stage != idle; });
    ok(gaspix_handler_set(handler, nullptr, nullptr));
    EXPECT_EQ(stage, finished);
  });
}

}  // namespace
}  // namespace gasket::test
