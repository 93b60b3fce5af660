// Checks for GASPI programs. A check that fails ends the process, since a rank that went on would
// only leave the others waiting.
#pragma once

#include <GASPI.h>

#include <cstdint>
#include <functional>
#include <string>

namespace gasket::test {

// As a default argument: the caller's place in the source.
struct Place {
  Place(const char* caller_file = __builtin_FILE(), int caller_line = __builtin_LINE())
      : file(caller_file), line(caller_line) {}

  const char* file;
  int line;
};

// Names what is running, for `fail`. The text must outlive its use.
void set_activity(const char* activity);

[[noreturn]] void fail(const std::string& what, Place place = {});

void require(bool holds, const char* what, Place place = {});
void returns(gaspi_return_t expected, gaspi_return_t actual, Place place = {});
inline void ok(gaspi_return_t actual, Place place = {}) { returns(GASPI_SUCCESS, actual, place); }

template <typename Value>
Value value_of(gaspi_return_t (*getter)(Value*), Place place = {}) {
  Value value{};
  ok(getter(&value), place);
  return value;
}

using TimedCall = std::function<gaspi_return_t(gaspi_timeout_t)>;

// The call must give GASPI_TIMEOUT for GASPI_TEST and for short timeouts, and never early.
void times_out(const TimedCall& call, Place place = {});

// Repeats the call with GASPI_TEST, which has to make progress, until it succeeds.
void test_until_done(const TimedCall& call, Place place = {});

// Polls without calling the library. Whoever runs the program limits the time.
void sleep_until(const std::function<bool()>& holds);

// Tells ThreadSanitizer, if it is there, that a test lets peers write these bytes at any moment.
void races_on_purpose(const void* bytes, std::size_t size);

void sleep_milliseconds(unsigned milliseconds);

std::uint64_t number_argument(std::string_view argument);

}  // namespace gasket::test
