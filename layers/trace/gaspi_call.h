#pragma once

// Declarations first, so that the replacements get C linkage and are checked against them.
#pragma GCC visibility push(default)
#include "GASPIX_Cart.h"
#include "PGASPI.h"
#pragma GCC visibility pop

#include "layers/trace/call.h"

// The twin of a GASPI call.
#define GASKET_TWIN(function)                                                     \
  ([]() -> auto& {                                                                \
    static constinit gasket::trace::Twin<decltype(function)> twin("p" #function); \
    return twin;                                                                  \
  }())

// Forwards to the twin of `function`, and declares `call`, whose `record` ends the replacement.
#define GASKET_FORWARD(function, role, ...)                                        \
  static constinit gasket::trace::Site site{#function, gasket::trace::Role::role}; \
  gasket::trace::GaspiCall call(site, GASKET_TWIN(function), __VA_ARGS__)

namespace gasket::trace {

using GaspiCall = Forwarded<gaspi_return_t>;

// What a call gave through a pointer. After a failure neither the pointer nor the value is valid.
template <typename Value>
Value output_of(const GaspiCall& call, const Value* pointer) {
  return call.succeeded() && pointer != nullptr ? *pointer : Value();
}

inline gaspi_size_t sum_of(const GaspiCall& call, const gaspi_size_t* sizes, gaspi_number_t count) {
  gaspi_size_t sum = 0;
  if (!call.succeeded()) return sum;
  for (const gaspi_size_t size : std::span(sizes, count)) sum += size;
  return sum;
}

}  // namespace gasket::trace
