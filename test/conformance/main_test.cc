// The conformance suite is a GASPI program: gaspi_run -n N suite [GoogleTest's options]
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

constexpr std::chrono::seconds kLongestTest(180);
constexpr std::chrono::milliseconds kWatchInterval(100);

std::atomic<bool> staying_outside = false;

// Lets tests block without a timeout: it ends this rank when another has failed or a test hangs.
class Watchdog {
 public:
  void restart() { ticks_ = 0; }

 private:
  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, kWatchInterval, [&] { return stop.stop_requested(); })) {
      if (++ticks_ * kWatchInterval > kLongestTest) fail("the test hangs");
      if (staying_outside) continue;
      const Ranks corrupt = corrupt_ranks();
      if (!corrupt.empty()) fail("rank " + std::to_string(corrupt[0]) + " has failed");
    }
  }

  std::atomic<int> ticks_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { watch(stop); }};
};

// Prints failures and skips alone, and keeps one test's leftovers from the next.
class Referee : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override { watchdog_.emplace(); }

  void OnTestStart(const testing::TestInfo& test) override {
    set_activity("");
    name_ = std::string(test.test_suite_name()) + "." + test.name();
    set_activity(name_.c_str());
    watchdog_->restart();
    queues_ = value_of(gaspi_queue_num);
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) {
      fail(result.message(), {result.file_name() ? result.file_name() : "", result.line_number()});
    }
    if (result.skipped() && my_rank() == 0) {
      std::printf("SKIPPED %s: %s\n", name_.c_str(), result.message());
    }
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    require(value_of(gaspi_segment_num) == 0, "the test leaves no segment");
    require(value_of(gaspi_group_num) == 1, "the test leaves no group");
    require(value_of(gaspi_queue_num) == queues_, "the test leaves the queues as they were");
    for (gaspi_number_t queue = 0; queue < queues_; ++queue) wait_for_queue(queue);
    barrier();
  }

  void OnTestProgramEnd(const testing::UnitTest& /*tests*/) override {
    watchdog_.reset();
    set_activity("");
  }

  std::string name_;
  gaspi_number_t queues_ = 0;
  std::optional<Watchdog> watchdog_;
};

}  // namespace

void stay_outside_the_library_until(const std::function<bool()>& holds) {
  staying_outside = true;
  sleep_until(holds);
  staying_outside = false;
}

}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  ok(gaspi_proc_init(GASPI_BLOCK));
  // Every rank inherits the names of GoogleTest's files, and one report is enough.
  ::unsetenv("TEST_PREMATURE_EXIT_FILE");
  if (my_rank() != 0) GTEST_FLAG_SET(output, "");
  testing::InitGoogleTest(&argc, argv);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Referee);
  const int status = RUN_ALL_TESTS();
  ok(gaspi_proc_term(GASPI_BLOCK));
  return status;
}
