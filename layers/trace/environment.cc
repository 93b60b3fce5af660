#include "layers/trace/environment.h"

#include <sys/stat.h>

#include <cstdio>

#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

std::string trimmed_variable(const char* name) { return std::string(trim(variable(name))); }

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
    const auto rank = whole_number(variable(launcher.rank));
    const auto ranks = whole_number(variable(launcher.ranks));
    if (rank && ranks && *rank < *ranks) {
      return {*rank, *ranks, whole_number(variable(launcher.local_rank)).value_or(0) == 0};
    }
  }
  return {};
}

std::string job_identity() {
  const std::string given = trimmed_variable("GASPI_TRACE_JOB");
  return given.empty() ? variable("PMIX_NAMESPACE") : given;
}

std::string clock_identity() {
  struct stat time_namespace{};
  ::stat("/proc/self/ns/time", &time_namespace);  // stays 0 on a kernel that has none
  return text("{}/{}/{}", host_name(), trim(read_kernel_file("/proc/sys/kernel/random/boot_id")),
              time_namespace.st_ino);
}

bool cpu_counter_is_reliable() {
  constexpr const char* kSource =
      "/sys/devices/system/clocksource/clocksource0/current_clocksource";
  return trim(read_kernel_file(kSource)) == "tsc";
}

std::string trace_folder() {
  const std::string folder = trimmed_variable("GASPI_TRACE_DIR");
  return folder.empty() ? "gaspi-trace" : folder;
}

bool summary_is_wanted() {
  const std::string mode = lower_case(trimmed_variable("GASPI_TRACE_MODE"));
  if (mode.empty() || mode == "events") return false;
  if (mode == "summary") return true;
  throw Error(Status::bad_environment,
              text("GASPI_TRACE_MODE is '{}', but must be events or summary", mode));
}

void warn(std::string_view message) {
  std::fprintf(stderr, "libgaspi_trace: %.*s\n", int(message.size()), message.data());
}

}  // namespace gasket::trace
