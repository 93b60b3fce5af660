// What the replacement routines are written with. libgaspi_trace exports it to the MPI I/O library,
// so that both write one trace. Nothing here throws: after a failure, recording stops.
#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "layers/trace/item.h"

#define GASKET_TRACE_SHARED __attribute__((visibility("default")))

namespace gasket::trace {

class ThreadLog;

// Finds a function in any loaded library, or warns and returns null.
GASKET_TRACE_SHARED void* find_function(const char* name) noexcept;

// Returns the id under which a file's or region's name is recorded.
GASKET_TRACE_SHARED std::uint64_t name_id(std::string_view name) noexcept;

GASKET_TRACE_SHARED void set_rank(std::uint64_t rank, std::uint64_t ranks) noexcept;
GASKET_TRACE_SHARED std::uint64_t job_size() noexcept;
GASKET_TRACE_SHARED void set_paused(bool paused) noexcept;

void begin_region(std::string_view name) noexcept;
void end_region() noexcept;

// A function of the traced library. It is looked up at its first call, so that the tracer loads
// into any program, and finds a library that is loaded later.
template <typename Function>
class Twin {
 public:
  constexpr explicit Twin(const char* name) : name_(name) {}

  template <typename... Arguments>
  auto operator()(Arguments... arguments) {
    void* address = address_.load(std::memory_order_relaxed);
    if (address == nullptr) [[unlikely]] {
      address_ = address = find_function(name_);
      if (address == nullptr) return std::invoke_result_t<Function, Arguments...>(-1);
    }
    return reinterpret_cast<Function*>(address)(arguments...);
  }

 private:
  const char* name_;
  std::atomic<void*> address_{nullptr};
};

// One kind of record. It is described in the file when the first is written.
struct Site {
  const char* name;
  Role role;
  std::atomic<std::uint8_t> tag{0};
  std::atomic<std::uint64_t> name_id{0};
};

// Times one call, from its construction to `record`.
class GASKET_TRACE_SHARED Call {
 public:
  explicit Call(Site& site) noexcept;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (log_ != nullptr) release();
  }

  std::uint64_t start() const { return start_; }

  // A site's items always have the same fields. Calls that achieved nothing are folded.
  void record(int result, bool in_vain, Items items) noexcept;

 private:
  void release() noexcept;

  Site& site_;
  ThreadLog* log_ = nullptr;  // null unless recording
  std::uint64_t start_ = 0;
};

// A call that has been forwarded to its twin. Success is 0 in GASPI and in MPI.
template <typename Result>
class Forwarded {
 public:
  template <typename Function, typename... Arguments>
  Forwarded(Site& site, Twin<Function>& twin, Arguments... arguments)
      : call_(site), result_(twin(arguments...)) {}

  Result result() const { return result_; }
  bool succeeded() const { return result_ == 0; }
  std::uint64_t start() const { return call_.start(); }

  Result record(std::initializer_list<Item> items, bool in_vain = false) {
    call_.record(result_, in_vain || !succeeded(), {items.begin(), items.size()});
    return result_;
  }

 private:
  Call call_;
  Result result_;
};

}  // namespace gasket::trace
