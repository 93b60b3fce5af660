#include "test/conformance/harness/check.h"

#include <GASPI_Ext.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <thread>

#include "runtime/base/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): ThreadSanitizer's name
extern "C" [[gnu::weak]] void AnnotateBenignRaceSized(const char* file, int line, const void* bytes,
                                                      std::size_t size, const char* description);

namespace gasket::test {
namespace {

std::atomic<const char*> current_activity = "";

std::string describe(gaspi_return_t code) {
  return text("{} ({})", int(code), gaspi_error_str(code));
}

}  // namespace

void set_activity(const char* activity) { current_activity = activity; }

void fail(const std::string& what, Place place) {
  gaspi_rank_t rank = 0;
  const bool joined = gaspi_proc_rank(&rank) == GASPI_SUCCESS;
  std::fflush(stdout);
  std::fprintf(stderr, "FAILED %s on %s, %s:%d: %s\n", current_activity.load(),
               joined ? text("rank {}", rank).c_str() : "a rank outside the job", place.file,
               place.line, what.c_str());
  ::_exit(1);
}

void require(bool holds, const char* what, Place place) {
  if (!holds) fail(text("it is not true that {}", what), place);
}

void returns(gaspi_return_t expected, gaspi_return_t actual, Place place) {
  if (actual == expected) return;
  fail(text("the call returned {}, not {}", describe(actual), describe(expected)), place);
}

void times_out(const TimedCall& call, Place place) {
  for (const gaspi_timeout_t timeout : {GASPI_TEST, 1UL, GASPI_TEST, 8UL, GASPI_TEST}) {
    const auto start = std::chrono::steady_clock::now();
    returns(GASPI_TIMEOUT, call(timeout), place);
    const auto waited = std::chrono::steady_clock::now() - start;
    require(waited >= std::chrono::milliseconds(timeout), "the call waits for its timeout", place);
  }
}

void test_until_done(const TimedCall& call, Place place) {
  gaspi_return_t result = GASPI_TIMEOUT;
  sleep_until([&] { return (result = call(GASPI_TEST)) != GASPI_TIMEOUT; });
  ok(result, place);
}

void sleep_until(const std::function<bool()>& holds) {
  constexpr int kEagerPolls = 20;
  for (int polls = 0; !holds(); ++polls) {
    if (polls >= kEagerPolls) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

void races_on_purpose(const void* bytes, std::size_t size) {
  if (AnnotateBenignRaceSized != nullptr) AnnotateBenignRaceSized("", 0, bytes, size, "");
}

void sleep_milliseconds(unsigned milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

std::uint64_t number_argument(std::string_view argument) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(argument.begin(), argument.end(), number);
  if (error != std::errc() || end != argument.end()) fail(text("{:?} is no number", argument));
  return number;
}

}  // namespace gasket::test
