// Who polls, and when a core is given away, on a host with more ranks than cores.
#include <gtest/gtest.h>

#include <future>

#include "runtime/progress/service_thread.h"

namespace {
thread_local int yields = 0;
}

extern "C" int sched_yield() {
  ++yields;
  return 0;
}

namespace gasket {
namespace {

using namespace std::chrono_literals;

struct Source final : ProgressSource {
  Found progress() override {
    return std::exchange(has_message, false) ? Found::announced_work : Found::nothing;
  }
  bool arm() override {
    if (on_arming) std::exchange(on_arming, nullptr)();
    return true;
  }

  bool has_message = false;
  std::function<void()> on_arming;
};

struct CrowdedHost : testing::Test {
  static constexpr int kRanksPerCore = 16;

  CrowdedHost() { progress.add(source); }

  EventLoop events;
  Source source;
  Progress progress{events, kRanksPerCore};
};

TEST_F(CrowdedHost, AWaiterYieldsOnlyAfterAnEmptyPoll) {
  yields = 0;
  for (const Deadline& deadline : {Deadline(1h), Deadline(0s)}) {
    source.has_message = true;
    EXPECT_EQ(progress.wait_until(deadline, [&] { return !source.has_message; }), Status::success);
    EXPECT_EQ(yields, 0);
  }
  EXPECT_EQ(progress.wait_until(Deadline(1h), [] { return yields > 0; }), Status::success);
}

// The program's poll runs in a timer here, which fixes its place among the thread's own steps.
TEST_F(CrowdedHost, AnEarlyWakeUpDoesNotArmTheServiceThreadBesideAProgramThatPolls) {
  std::promise<Clock::duration> time_unarmed;
  events.after(0s, [&] {
    source.has_message = true;
    progress.poll();
    source.on_arming = [&, start = Clock::now()] { time_unarmed.set_value(Clock::now() - start); };
    events.after(200us, [] {});
  });
  const ServiceThread thread(events, progress, {}, [] {});
  EXPECT_GE(time_unarmed.get_future().get(), kRanksPerCore * 400us);
}

}  // namespace
}  // namespace gasket
