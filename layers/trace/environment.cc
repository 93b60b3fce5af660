#include "layers/trace/environment.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return trim(value == nullptr ? "" : value);
}

std::optional<std::uint64_t> number_variable(const char* name) {
  const std::string_view value = variable(name);
  std::uint64_t number = 0;
  if (std::from_chars(value.begin(), value.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

// Empty if the kernel does not have the file.
std::string kernel_value(const char* path) {
  const FileDescriptor file(::open(path, O_RDONLY | O_CLOEXEC));
  std::array<char, 64> content{};
  const ssize_t size = file ? ::read(file.get(), content.data(), content.size()) : 0;
  return std::string(trim({content.data(), std::size_t(size > 0 ? size : 0)}));
}

struct LauncherVariables {
  const char* rank;
  const char* ranks;
  const char* local_rank;
};

// Slurm comes last, because the others may run inside it.
constexpr LauncherVariables kLaunchers[] = {
    {"GASPI_RANK", "GASPI_NRANKS", "GASPI_SOCKET"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

}  // namespace

Placement launcher_placement() {
  for (const LauncherVariables& launcher : kLaunchers) {
    const auto rank = number_variable(launcher.rank);
    const auto ranks = number_variable(launcher.ranks);
    if (rank && ranks && *rank < *ranks) {
      return {*rank, *ranks, number_variable(launcher.local_rank).value_or(0) == 0};
    }
  }
  return {};
}

std::string job_identity() {
  const std::string_view given = variable("GASPI_TRACE_JOB");
  return std::string(given.empty() ? variable("PMIX_NAMESPACE") : given);
}

std::string clock_identity() {
  struct stat time_namespace {};
  ::stat("/proc/self/ns/time", &time_namespace);  // stays 0 on a kernel that has none
  return text("{}/{}/{}", this_host(), kernel_value("/proc/sys/kernel/random/boot_id"),
              time_namespace.st_ino);
}

bool cpu_counter_is_reliable() {
  return kernel_value("/sys/devices/system/clocksource/clocksource0/current_clocksource") == "tsc";
}

std::string this_host() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

std::string trace_folder() {
  const char* folder = std::getenv("GASPI_TRACE_DIR");
  return folder == nullptr || *folder == '\0' ? "gaspi-trace" : folder;
}

bool summary_is_wanted() {
  const std::string mode = lower_case(variable("GASPI_TRACE_MODE"));
  if (mode.empty() || mode == "events") return false;
  if (mode == "summary") return true;
  throw Error(Status::bad_environment,
              text("GASPI_TRACE_MODE is '{}', but must be events or summary", mode));
}

void warn(std::string_view message) {
  std::fprintf(stderr, "libgaspi_trace: %.*s\n", int(message.size()), message.data());
}

}  // namespace gasket::trace
