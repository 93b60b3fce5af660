#include <cstdarg>
#include <cstdio>
#include <memory>

#include "api/config.h"
#include "api/entry.h"
#include "runtime/machine/resources.h"
#include "runtime/print/printer.h"
#include "runtime/runtime.h"

namespace gasket {
namespace {

// Text is never dropped for want of a job or a valid rank: it goes to stdout, or to rank 0's host.
Status print_formatted(Rank target, const char* format, std::va_list arguments) {
  if (format == nullptr) return Status::null_pointer;
  char* formatted = nullptr;
  const int size = checked(::vasprintf(&formatted, format, arguments), "cannot format the text");
  const std::unique_ptr<char, void (*)(void*)> owner(formatted, std::free);
  const std::string_view message(formatted, std::size_t(size));

  const CallScope scope;
  const Runtime* runtime = current_runtime.load(std::memory_order_acquire);
  if (runtime == nullptr) {
    print::to_stdout(message);
  } else if (current_config().logger != 0) {
    const auto port = runtime->environment.services.number_setting("GASPI_LOGGER_PORT");
    print::to_logger(runtime->job, target < runtime->job.size() ? target : 0,
                     std::uint16_t(port.value_or(0)), message);
  }
  return Status::success;
}

}  // namespace
}  // namespace gasket

using namespace gasket;

void pgaspi_printf(const char* fmt, ...) {
  std::va_list arguments;
  va_start(arguments, fmt);
  guarded([&] { return print_formatted(0, fmt, arguments); });
  va_end(arguments);
}
GASKET_EXPORT(gaspi_printf);

void pgaspi_printf_to(gaspi_rank_t rank, const char* fmt, ...) {
  std::va_list arguments;
  va_start(arguments, fmt);
  guarded([&] { return print_formatted(rank, fmt, arguments); });
  va_end(arguments);
}
GASKET_EXPORT(gaspi_printf_to);

void pgaspi_print_affinity_mask() {
  guarded([] {
    pgaspi_printf("runs on CPUs %s\n", print::cpu_list(allowed_cpus()).c_str());
    return Status::success;
  });
}
GASKET_EXPORT(gaspi_print_affinity_mask);
