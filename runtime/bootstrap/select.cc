#include "runtime/bootstrap/select.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/bootstrap/environment.h"
#include "runtime/bootstrap/frame.h"
#include "runtime/bootstrap/running_mpi.h"

namespace gasket {
namespace {

// "PID IDENTITY" of the process that has taken up the rank which the environment describes.
constexpr const char* kTakenVariable = "GASPI_RANK_TAKEN_BY";

struct KnownLauncher {
  const char* variable;
  const char* plugin;
};
constexpr KnownLauncher kKnownLaunchers[] = {
    {launch::kAgentVariable, "gaspi_run"},
    {"PMIX_NAMESPACE", "pmix"},
    {"PMI_FD", "pmi"},
};

// Set to anything but 1, these show that the process is one of several.
struct ForeignLauncher {
  const char* variable;
  const char* cure;
};
constexpr const char* kUseOurs = "use gaspi_run, or a launcher that offers PMIx";
constexpr ForeignLauncher kForeignLaunchers[] = {
    {"GASPI_NRANKS", "use the gaspi_run that came with this library, not GPI-2's"},
    {"SLURM_STEP_NUM_TASKS", "use srun --mpi=pmix, srun --mpi=pmi2 or gaspi_run"},
    {"OMPI_COMM_WORLD_SIZE", kUseOurs},
    {"MV2_COMM_WORLD_SIZE", kUseOurs},
    {"PMI_SIZE", kUseOurs},
    {"PMI_PORT", kUseOurs},
    {"PALS_APID", kUseOurs},
    {"ALPS_APP_ID", kUseOurs},
    {"JSM_NAMESPACE_SIZE", kUseOurs},
    {"FLUX_JOB_SIZE", kUseOurs},
};

// Differs for a process that a rank has started through a launcher of its own.
std::string launch_identity() {
  std::string values;
  for (const KnownLauncher& launcher : kKnownLaunchers) values += variable(launcher.variable) + ' ';
  for (const ForeignLauncher& launcher : kForeignLaunchers) values += variable(launcher.variable);
  return text(" {:x}", std::hash<std::string>()(values));
}

std::string own_claim() { return std::to_string(::getpid()) + launch_identity(); }

// A program that a rank starts inherits the launcher's variables, but is no rank.
bool started_by_a_rank() {
  const std::string claim = variable(kTakenVariable);
  return claim.ends_with(launch_identity()) && claim != own_claim();
}

std::string plugin_for_environment() {
  if (started_by_a_rank()) return "alone";
  // Under gaspi_run, MPI_Init gives every process a world of its own.
  if (variable(launch::kAgentVariable).empty() && launch::mpi_is_running()) return "mpi";
  for (const KnownLauncher& launcher : kKnownLaunchers) {
    if (!variable(launcher.variable).empty()) return launcher.plugin;
  }
  for (const ForeignLauncher& launcher : kForeignLaunchers) {
    if (const std::string value = variable(launcher.variable); !value.empty() && value != "1") {
      throw Error(Status::bad_environment,
                  text("{}={} comes from a launcher that Gasket cannot talk to; {}, or set "
                       "GASPI_BOOTSTRAP=alone to make each process a job of its own",
                       launcher.variable, value, launcher.cure));
    }
  }
  return "alone";
}

}  // namespace

bool has_launcher() {
  return std::ranges::any_of(kKnownLaunchers, [](const KnownLauncher& launcher) {
    return !variable(launcher.variable).empty();
  });
}

std::unique_ptr<Bootstrap> open_bootstrap(const PluginLoader& loader, Services& services) {
  std::string name = lower_case(services.text_setting("GASPI_BOOTSTRAP"));
  if (name.empty()) {
    name = plugin_for_environment();
  } else if (const auto names = loader.names(Bootstrap::kFramework);
             !std::ranges::contains(names, name)) {
    throw Error(Status::bad_environment,
                text("GASPI_BOOTSTRAP={:?} is not one of {}", name, join(names, ", ")));
  }
  const Candidate candidate = loader.query(Bootstrap::kFramework, name);
  if (!candidate.offer.accepted()) {
    throw Error(Status::bad_environment,
                text("cannot join the job by bootstrap {}: {}", name, candidate.offer.detail));
  }
  auto bootstrap = candidate.open<Bootstrap>(services);
  if (bootstrap->rank() >= bootstrap->size()) {
    throw Error(Status::bad_environment, text("the launcher calls this process rank {} of {}",
                                              bootstrap->rank(), bootstrap->size()));
  }
  if (name != "alone") ::setenv(kTakenVariable, own_claim().c_str(), 1);
  return bootstrap;
}

}  // namespace gasket
