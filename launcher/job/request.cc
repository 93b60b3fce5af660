#include "launcher/job/request.h"

#include <netdb.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>

#include "launcher/machine_file.h"
#include "launcher/slurm.h"
#include "runtime/base/network_interfaces.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/config/settings.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/plugin/location.h"

namespace gasket::launch {
namespace {

namespace fs = std::filesystem;

Words own_addresses() {
  const auto interfaces = network_interfaces();
  Words addresses;
  for (const ifaddrs* entry = interfaces.get(); entry != nullptr; entry = entry->ifa_next) {
    char digits[NI_MAXHOST];
    if (entry->ifa_addr != nullptr &&
        ::getnameinfo(entry->ifa_addr, sizeof(sockaddr_in6), digits, sizeof digits, nullptr, 0,
                      NI_NUMERICHOST) == 0) {
      addresses.emplace_back(digits);
    }
  }
  return addresses;
}

// Gives each rank the host that `rename` makes of its own.
Placement renamed(const Placement& placement,
                  const std::function<std::string(const std::string&)>& rename) {
  Words names(placement.hosts().size());
  std::ranges::transform(placement.hosts(), names.begin(), rename);
  Placement result;
  for (Rank rank = 0; rank < placement.size(); ++rank) result.add(names[placement.host_of(rank)]);
  return result;
}

// Agents are started by srun if the allocation has all their hosts.
bool choose_srun(Plan& plan) {
  std::map<std::string, std::string> nodes;
  for (const std::string& node : slurm_nodes()) nodes[lower_case(node)] = node;
  const auto allocated = [&](const std::string& host) { return nodes.contains(lower_case(host)); };
  if (!std::ranges::all_of(plan.placement.hosts(), allocated)) return false;
  plan.options.remote = Remote::srun;
  plan.placement =
      renamed(plan.placement, [&](const auto& host) { return nodes[lower_case(host)]; });
  return true;
}

// All the names of this host get one agent.
void find_local_host(Plan& plan) {
  const auto local = std::ranges::find_if(plan.placement.hosts(), is_this_host);
  if (local == plan.placement.hosts().end()) return;
  plan.options.local_host = HostIndex(local - plan.placement.hosts().begin());
  plan.placement =
      renamed(plan.placement, [&](const auto& host) { return is_this_host(host) ? *local : host; });
}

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
  const bool here = name.find('/') == std::string::npos && fs::is_regular_file(name, missing) &&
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
  }
  return settings;
}

}  // namespace

bool is_this_host(const std::string& name) {
  if (is_ip_address(name)) {
    static const Words addresses = own_addresses();
    return std::ranges::find(addresses, lower_case(name)) != addresses.end();
  }
  const std::string wanted = lower_case(name);
  const std::string own = lower_case(host_name());
  return wanted == "localhost" || wanted == own || wanted == own.substr(0, own.find('.'));
}

Words configured_ssh_command() { return split(Settings(environ).text("GASPI_SSH"), ' '); }

Placement place_ranks(const Request& request) {
  if (!request.machine_file.empty()) return read_machine_file(request.machine_file, request.ranks);
  if (!slurm_nodes().empty()) return slurm_placement(request.ranks);
  if (!request.ranks) {
    throw Error(Status::bad_config, "give the number of ranks with -n, or a machine file with -m");
  }
  Placement placement;
  placement.add(host_name(), *request.ranks);
  return placement;
}

Plan make_plan(const Request& request) {
  if (request.command.empty()) throw Error(Status::bad_config, "no program is given; see --help");
  Plan plan;
  plan.placement = place_ranks(request);
  if (!choose_srun(plan)) {
    find_local_host(plan);
    plan.environment = forwarded_environment();
  }
  plan.command = request.command;
  plan.command.front() = locate_program(request.command.front());
  plan.first_command = plan.command;
  if (!request.first_program.empty()) {
    plan.first_command.front() = locate_program(request.first_program);
  }
  if (request.debug) plan.first_command.insert(plan.first_command.begin(), {"gdb", "--args"});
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
