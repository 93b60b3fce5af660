// From gaspi_proc_init to the end of the process.
#include <pthread.h>
#include <stdio_ext.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "api/config.h"
#include "api/entry.h"
#include "api/flavour.h"
#include "runtime/bootstrap/select.h"
#include "runtime/diagnosis/backtrace.h"
#include "runtime/diagnosis/linked_calls.h"
#include "runtime/diagnosis/long_waits.h"
#include "runtime/startup.h"

namespace gasket {
namespace {

// For the threads that are told to leave the library.
constexpr auto kTimeToLeave = std::chrono::seconds(5);
constexpr auto kTimeToLeaveAtExit = std::chrono::seconds(1);

struct Instance {
  explicit Instance(const gaspi_config_t& config) : environment(device_preferences_of(config)) {
    environment.bootstrap = open_bootstrap(environment.loader, environment.services);
    print_backtrace_on_crash(environment.bootstrap->rank());
    startup.emplace(environment, limits_of(config), preferred_network_of(config));
  }

  Environment environment;
  std::optional<Startup> startup;
  std::unique_ptr<Runtime> runtime;
};

// Not a static object with a destructor, because the program's own may still call the library.
constinit Instance* instance = nullptr;
constinit std::timed_mutex instance_mutex;
constinit int exit_status = 0;

std::unique_lock<std::timed_mutex> lock_instance(const Deadline& deadline) {
  if (deadline.is_never()) return std::unique_lock(instance_mutex);
  return {instance_mutex, std::chrono::system_clock::now() + deadline.remaining()};
}

void end_instance() {
  delete std::exchange(instance, nullptr);
  freeze_config(false);
}

void install_process_hooks() {
  [[maybe_unused]] static const bool installed = [] {
    ::on_exit([](int status, void*) { exit_status = status; }, nullptr);
    // A forked child is no rank, and must not speak for its parent when it exits.
    ::pthread_atfork(nullptr, nullptr, [] { current_runtime = nullptr, instance = nullptr; });
    return true;
  }();
}

Status initialize(const Deadline& deadline) {
  const auto lock = lock_instance(deadline);
  if (!lock) return Status::timeout;
  if (instance != nullptr && instance->runtime) return Status::already_initialized;
  install_process_hooks();
  reserve_standard_descriptors();
  freeze_config(true);
  const gaspi_config_t config = current_config();
  const bool single_threaded = thread_count() == 1;
  try {
    if (instance == nullptr) instance = new Instance(config);
    instance->runtime = instance->startup->advance(deadline);
  } catch (...) {
    end_instance();
    throw;
  }
  if (!instance->runtime) return Status::timeout;
  instance->startup.reset();
  if (!program_may_handle_failures()) {
    instance->environment.bootstrap->report(Bootstrap::Report::ignores_failures);
  }
  // With threads of the program about, only the service thread is certain to be ours.
  report_long_waits(*instance->runtime, single_threaded ? thread_count() - 1 : 1);

  const Runtime& runtime = *instance->runtime;
  if (config.net_info != 0 || config.dev_config.params.ofi.provider_info != 0) {
    std::printf("rank %u on %s uses %s\n", runtime.job.rank,
                runtime.job.host_of(runtime.job.rank).name.c_str(), runtime.transport_name.c_str());
  }
  current_runtime = instance->runtime.get();
  return Status::success;
}

Status terminate(const Deadline& deadline) {
  const auto lock = lock_instance(deadline);
  if (!lock) return Status::timeout;
  if (current_runtime == nullptr) return Status::not_initialized;
  Runtime& runtime = *instance->runtime;
  const Status delivered = runtime.deliver_everything(deadline);
  if (delivered == Status::timeout) return delivered;
  if (kFlavour.prints_counters) pgaspi_statistic_print_counters();

  current_runtime = nullptr;
  runtime.progress.enter(Progress::Phase::closing);
  const bool unused = wait_for_callers(Deadline(kTimeToLeave));
  runtime.stop(true);
  // A thread that is stuck in the program's own callback will come back to this runtime.
  if (!unused) instance = nullptr;
  end_instance();
  return delivered;
}

// A launcher's pipe would make stdio hold back the last lines before a crash. This runs before
// main, so the program may still choose otherwise.
[[gnu::constructor]] void buffer_output_by_lines() {
  struct stat output{};
  if (has_launcher() && ::fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode) &&
      ::__fbufsize(stdout) == 0) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
  }
}

// Runs after the program's static destructors, and before those of the plugins' libraries. Ending
// with status 0 stands for gaspi_proc_term. Segments stay, since other threads may be using them.
[[gnu::destructor(101)]] void leave_at_exit() {
  const std::unique_lock lock(instance_mutex, std::try_to_lock);
  Runtime* runtime = current_runtime;
  if (!lock || runtime == nullptr) return;
  guarded(
      [&] {
        // From a signal handler, this thread may be in the middle of a call.
        if (this_thread_slot().calls != 0) return Status::success;
        const bool in_good_order = exit_status == 0;
        if (in_good_order) {
          runtime->deliver_everything(Deadline::never());
          if (kFlavour.prints_counters) pgaspi_statistic_print_counters();
        }
        runtime->stop(in_good_order);
        runtime->progress.enter(Progress::Phase::exiting);
        wait_for_callers(Deadline(kTimeToLeaveAtExit));
        return Status::success;
      },
      "pgaspi_proc_term");
}

}  // namespace

void drop_out_for_lack_of_memory() noexcept {
  if (detail::own_slot == nullptr) return;  // this thread has never got as far as the runtime
  const CallScope scope;
  if (Runtime* runtime = current_runtime) runtime->channel.break_down(ENOMEM);
}

}  // namespace gasket

gaspi_return_t pgaspi_proc_init(gaspi_timeout_t timeout_ms) {
  return gasket::guarded([&] { return gasket::initialize(gasket::Deadline(timeout_ms)); });
}
GASKET_EXPORT(gaspi_proc_init);

gaspi_return_t pgaspi_proc_term(gaspi_timeout_t timeout_ms) {
  return gasket::guarded([&] { return gasket::terminate(gasket::Deadline(timeout_ms)); });
}
GASKET_EXPORT(gaspi_proc_term);

gaspi_return_t pgaspi_initialized(gaspi_number_t* initialized) {
  return gasket::guarded(
      [&] { return gasket::give(initialized, gasket::current_runtime != nullptr); });
}
GASKET_EXPORT(gaspi_initialized);
