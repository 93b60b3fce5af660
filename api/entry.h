// What every entry point does around its own work: find the runtime, keep exceptions in, and
// translate the outcome.
#pragma once

#include <atomic>

#include "api/export.h"
#include "api/statistics.h"
#include "runtime/base/status.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

class Runtime;

// Null outside gaspi_proc_init and gaspi_proc_term. Read it inside a CallScope.
inline constinit std::atomic<Runtime*> current_runtime{nullptr};

// A call that the heap has failed may have done half of what its peers wait for.
[[gnu::cold]] void drop_out_for_lack_of_memory() noexcept;

// Logs the exception that is being handled.
[[gnu::cold]] Status status_of_exception(const char* call) noexcept;

[[gnu::cold]] gaspi_return_t unsuccessful(const char* call, Status status) noexcept;

// `body` returns a Status.
template <typename Body>
[[gnu::always_inline]] inline gaspi_return_t guarded(Body body,
                                                     const char* call = __builtin_FUNCTION()) {
  Status status;
  try {
    status = body();
  } catch (const std::exception&) {
    status = status_of_exception(call);
  }
  if (status == Status::success) [[likely]]
    return GASPI_SUCCESS;
  return status == Status::timeout ? GASPI_TIMEOUT : unsuccessful(call, status);
}

// `body` takes the Runtime.
template <typename Body>
[[gnu::always_inline]] inline gaspi_return_t with_runtime(Body body,
                                                          const char* call = __builtin_FUNCTION()) {
  return guarded(
      [&] [[gnu::always_inline]] () {
        const CallScope scope;
        Runtime* runtime = current_runtime.load(std::memory_order_acquire);
        if (runtime == nullptr) [[unlikely]]
          return Status::not_initialized;
        return body(*runtime);
      },
      call);
}

// For the short ways of the data path. `direct` takes the Runtime and the thread's slot, and
// returns whether it has done the call's whole work. If not, `general` does it.
template <typename Direct, typename General>
[[gnu::always_inline]] inline gaspi_return_t directly_or_generally(
    Direct direct, General general, const char* call = __builtin_FUNCTION()) {
  if (ThreadSlot* thread = detail::own_slot; thread != nullptr && !is_counting()) [[likely]] {
    try {
      const CallScope scope(*thread);
      Runtime* runtime = current_runtime.load(std::memory_order_acquire);
      if (runtime != nullptr && direct(*runtime, *thread)) [[likely]]
        return GASPI_SUCCESS;
    } catch (const std::exception&) {
      return unsuccessful(call, status_of_exception(call));
    }
  }
  return general();
}

// Sets a call's output.
template <typename Output, typename Value>
Status give(Output* output, const Value& value) {
  if (output == nullptr) return Status::null_pointer;
  *output = static_cast<Output>(value);
  return Status::success;
}

}  // namespace gasket
