// ARMCI has no error codes that its users look at: a failure stops the job.
#pragma once

#include <GASPI.h>

#include <stdexcept>
#include <string_view>

#include "runtime/base/text.h"

namespace gasket::armci {

[[noreturn]] void stop_job(std::string_view message, int status = 1);

// Throws, for `guarded` to report.
template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Arguments...> format,
                                                   Arguments... arguments) {
  throw std::runtime_error(vtext(format, fmt::make_format_args(arguments...)));
}

[[noreturn]] void refuse_result(gaspi_return_t result, const char* action);

inline void must(gaspi_return_t result, const char* action) {
  if (result != GASPI_SUCCESS) refuse_result(result, action);
}

// For the calls that may time out: whether it succeeded.
inline bool finished(gaspi_return_t result, const char* action) {
  if (result != GASPI_TIMEOUT) must(result, action);
  return result == GASPI_SUCCESS;
}

template <typename T>
T* not_null(T* pointer, const char* what) {
  if (pointer == nullptr) refuse("{} is null", what);
  return pointer;
}

// Runs the body of the entry point `call`.
template <typename Body>
auto guarded(const char* call, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    stop_job(text("{}: {}", call, error.what()));
  }
}

}  // namespace gasket::armci
