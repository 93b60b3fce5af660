#include "tools/info/report.h"

#include "GPI2_VERSION.h"
#include "runtime/base/text.h"
#include "runtime/plugin/bootstrap.h"
#include "runtime/plugin/mapper.h"
#include "runtime/plugin/transport.h"

namespace gasket::info {
namespace {

std::string framework_report(const PluginLoader& loader, std::string_view heading,
                             std::string_view framework) {
  std::string report = text("\n{}:\n", heading);
  const std::vector<Candidate> candidates = loader.query_all(framework);
  for (const auto& [name, offer, header] : candidates) {
    const std::string answer = offer.accepted() ? text("priority {}", offer.priority) : "declines";
    report += text("  {:<10} {:<13} {}\n", name, answer, offer.detail);
  }
  return candidates.empty() ? report + "  none is installed\n" : report;
}

}  // namespace

std::string version_report() {
  return text("Gasket {}, GPI-2 interface {}.{}.{}\n", GASKET_VERSION, GASPI_MAJOR_VERSION,
              GASPI_MINOR_VERSION, GASPI_REVISION);
}

std::string plugin_report(const PluginLoader& loader) {
  return framework_report(loader, "Transports", Transport::kFramework) +
         framework_report(loader, "Bootstraps", Bootstrap::kFramework) +
         framework_report(loader, "Mappers", Mapper::kFramework);
}

std::string settings_report(const Settings& settings) {
  std::string report = "\nSettings:\n";
  for (const Setting& setting : settings_table()) {
    const std::string& value = settings.text(setting.name);
    report += text("  {}={}\n      {}\n", setting.name, value, setting.meaning);
    if (const std::string values = accepted_values(setting); !values.empty()) {
      report += text("      Values: {}.\n", values);
    }
    if (value != setting.default_value) {
      report += text("      Default: {}.\n",
                     setting.default_value.empty() ? "unset" : setting.default_value);
    }
  }
  return report;
}

std::string transport_list(const PluginLoader& loader) {
  std::string list;
  for (const Candidate& candidate : loader.query_all(Transport::kFramework)) {
    if (candidate.offer.accepted()) list += candidate.name + '\n';
  }
  return list;
}

std::string accepted_values(const Setting& setting) {
  if (setting.type == Setting::Type::number) return text("{} to {}", setting.min, setting.max);
  return join(split(setting.choices, ','), ", ");
}

}  // namespace gasket::info
