#include <CLI/CLI.hpp>
#include <cstdio>

#include "runtime/base/error.h"
#include "runtime/config/core_services.h"
#include "tools/command/command.h"
#include "tools/info/map_report.h"
#include "tools/info/report.h"

namespace gasket::info {
namespace {

void print(const std::string& lines) {
  if (std::fputs(lines.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_system_error("cannot write the output");
  }
}

void complain(const char* severity, const char* line) {
  std::fprintf(stderr, "gaspi_info: %s: %s\n", severity, line);
}

int run_info(int count, char** words) {
  CLI::App options("Shows Gasket's version, plugins and settings.", "gaspi_info");
  options.set_version_flag("-V,--version", std::string(trim(version_report())));
  bool transports = false;
  options.add_flag("--transports", transports, "Print only the names of the usable transports");
  MapRequest request;
  auto* map = options.add_option("--map", request.dimensions,
                                 "Print where a job's ranks would sit in a grid such as 5x3x2");
  map->type_name("DIMENSIONS")->excludes("--transports");
  map->needs(options.add_option("-m,--machinefile", request.machine_file, "The job's machine file")
                 ->type_name("FILE")
                 ->needs(map));
  options.add_option("-n,--nodes", request.ranks, "Take only the file's first so many ranks")
      ->check(CLI::Range(Rank(1), kMaxRanks))
      ->needs(map);
  options.add_flag("--periodic", request.periodic, "Every dimension wraps around")->needs(map);
  if (const auto status = parse_options(options, count, words)) return *status;

  CoreServices services;
  const Settings& settings = services.settings();
  const PluginLoader loader(services);
  if (*map) {
    print(map_report(request, services));
  } else if (transports) {
    print(transport_list(loader));
  } else {
    print(version_report());
    print(plugin_report(loader));
    print(settings_report(settings));
  }
  for (const std::string& line : settings.warnings()) complain("warning", line.c_str());
  for (const std::string& line : settings.errors()) complain("error", line.c_str());
  return settings.errors().empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace gasket::info

int main(int count, char** words) {
  return gasket::run_command("gaspi_info", gasket::info::run_info, count, words);
}
