#include "launcher/job/request.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "launcher/hosts.h"
#include "launcher/program_file.h"
#include "launcher/ssh.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/config/settings.h"
#include "runtime/plugin/location.h"

namespace gasket::launch {
namespace {

namespace fs = std::filesystem;

// Leaves out what describes this host or this login.
Words forwarded_environment() {
  constexpr std::string_view kKept[] = {
      "HOSTNAME=",        "HOST=",         "DISPLAY=",   "XAUTHORITY=", "SSH_", "XDG_SESSION_",
      "XDG_RUNTIME_DIR=", "DBUS_SESSION_", "KRB5CCNAME="};
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto begins = [entry](auto start) { return std::string_view(*entry).starts_with(start); };
    if (std::ranges::none_of(kKept, begins)) entries.emplace_back(*entry);
  }
  return entries;
}

// As in GPI-2, a bare name means the file in the working directory if there is one.
std::string locate_program(const std::string& name) {
  std::error_code missing;
  const bool here = !name.contains('/') && fs::is_regular_file(name, missing) &&
                    ::access(name.c_str(), X_OK) == 0;
  return here ? "./" + name : name;
}

std::string prepended(const char* list, const std::string& first) {
  const std::string rest = variable(list);
  return text("{}={}{}{}", list, first, rest.empty() ? "" : ":", rest);
}

Words rank_settings(const Request& request) {
  const fs::path libraries = fs::path(installed_plugin_folder()).parent_path();
  Words settings = {prepended("LD_LIBRARY_PATH", libraries)};
  if (!request.transport.empty()) settings.push_back("GASPI_TRANSPORT=" + request.transport);
  if (request.binding == Binding::numa) settings.emplace_back("GASPI_SET_NUMA_SOCKET=1");
  if (!request.machine_file.empty()) {
    settings.push_back("GASPI_MFILE=" + fs::absolute(request.machine_file).string());
  }
  if (!request.trace_folder.empty()) {
    const Words tracers = {"libgaspi_trace.so", "libgaspi_trace_mpiio.so"};
    for (const std::string& tracer : tracers) {
      if (fs::exists(libraries / tracer)) continue;
      throw Error(Status::bad_environment,
                  text("--trace needs {}, which is not in {}", tracer, libraries.string()));
    }
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    settings.push_back(text("GASPI_TRACE_JOB={:x}-{}", now, ::getpid()));
    settings.push_back("GASPI_TRACE_DIR=" + fs::absolute(request.trace_folder).string());
    settings.push_back(prepended("LD_PRELOAD", join(tracers, ":")));
    // AddressSanitizer refuses to come second, although the tracers replace none of its functions.
    settings.push_back(prepended("ASAN_OPTIONS", "verify_asan_link_order=0"));
  }
  return settings;
}

}  // namespace

std::map<Rank, Words> rank_commands(const Request& request, Rank ranks) {
  std::map<Rank, Words> commands;
  if (request.program_file.empty()) {
    commands = {{0, request.command}, {1, request.command}};
    if (!request.first_program.empty()) commands[0].front() = request.first_program;
  } else {
    const std::vector<Words> listed = read_program_file(request.program_file, ranks);
    for (Rank rank = 0; rank < ranks; ++rank) {
      if (rank > 1 && listed[rank] == listed[rank - 1]) continue;
      Words& command = commands[rank] = listed[rank];
      command.insert(command.end(), request.command.begin(), request.command.end());
    }
  }
  for (auto& [rank, command] : commands) command.front() = locate_program(command.front());
  // Rank 0 has an entry to itself.
  if (request.debug) commands[0].insert(commands[0].begin(), {"gdb", "--args"});
  return commands;
}

Plan make_plan(const Request& request) {
  if (request.command.empty() && request.program_file.empty()) {
    throw Error(Status::bad_config, "no program is given; see --help");
  }
  Plan plan;
  Hosts hosts = locate_hosts(place_ranks(request.machine_file, request.ranks));
  plan.placement = std::move(hosts.placement);
  plan.options.local_host = hosts.local.value_or(Plan::kNoHost);
  if (hosts.by_srun) {
    plan.options.remote = Remote::srun;
  } else {
    plan.environment = forwarded_environment();
    plan.limits = ProcessLimits::of_this_process();
  }
  plan.commands = rank_commands(request, plan.placement.size());
  // By the name that the user knows: a link may lead elsewhere on another host.
  const std::unique_ptr<char, void (*)(void*)> directory(::get_current_dir_name(), std::free);
  if (!directory) throw_system_error("cannot find the working directory");
  plan.directory = directory.get();
  plan.settings = rank_settings(request);
  plan.agent_program = fs::canonical("/proc/self/exe");
  plan.ssh_command = configured_ssh_command();
  plan.options.binding = request.binding;
  plan.options.fan_out = request.fan_out;
  plan.options.start_timeout = request.start_timeout;
  plan.options.failure_timeout =
      std::chrono::seconds(Settings(environ).number("GASPI_FAILURE_TIMEOUT").value_or(0));
  return plan;
}

}  // namespace gasket::launch
