#include "runtime/route/selection.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/plugin/transport.h"

namespace gasket {
namespace {

constexpr const char* kDefaultLocal = "shm";

[[noreturn]] void refuse(const std::string& setting, const std::string& cause) {
  throw Error(Status::bad_environment, text("GASPI_TRANSPORT={:?}: {}", setting, cause));
}

std::string usable_names(const PluginLoader& loader, bool networks_only = false) {
  std::vector<std::string> names;
  for (const Candidate& candidate : loader.query_all(Transport::kFramework)) {
    if (candidate.offer.accepted() && !(networks_only && candidate.offer.host_only))
      names.push_back(candidate.name);
  }
  return names.empty() ? "none" : join(names, ", ");
}

TransportMenu survey_named(const PluginLoader& loader, const std::string& setting,
                           bool spans_hosts) {
  const std::vector<std::string> installed = loader.names(Transport::kFramework);
  TransportMenu menu;
  for (const std::string& name : split(setting, ',')) {
    if (!std::ranges::contains(installed, name)) {
      refuse(setting,
             text("there is no transport {:?}; choose from {}", name, join(installed, ", ")));
    }
    Candidate candidate = loader.query(Transport::kFramework, name);
    if (!candidate.offer.accepted()) {
      refuse(setting, text("{} is unavailable: {}; available here: {}", name,
                           candidate.offer.detail, usable_names(loader)));
    }
    if (candidate.offer.host_only ? menu.local.has_value() : !menu.networks.empty()) {
      refuse(setting, text("name one transport, or {} and one other; choose from {}", kDefaultLocal,
                           join(installed, ", ")));
    }
    if (candidate.offer.host_only) {
      menu.local = std::move(candidate);
    } else {
      menu.networks.push_back(std::move(candidate));
    }
  }
  if (spans_hosts && menu.networks.empty()) {
    refuse(setting, text("it reaches no other host, and this job has several; add one of {}",
                         usable_names(loader, true)));
  }
  if (!spans_hosts && menu.local) menu.networks.clear();
  return menu;
}

}  // namespace

TransportMenu TransportMenu::survey(const PluginLoader& loader, const std::string& setting,
                                    bool spans_hosts, bool has_local_peers) {
  if (!setting.empty()) {
    TransportMenu menu = survey_named(loader, setting, spans_hosts);
    if (!has_local_peers) menu.local.reset();
    return menu;
  }

  TransportMenu menu;
  if (has_local_peers) {
    menu.local = loader.query(Transport::kFramework, kDefaultLocal);
    if (!menu.local->offer.accepted()) {
      throw Error(Status::bad_environment,
                  text("{} is unavailable: {}", kDefaultLocal, menu.local->offer.detail));
    }
  }
  if (!spans_hosts) return menu;

  std::vector<std::string> refusals;
  for (Candidate& candidate : loader.query_all(Transport::kFramework)) {
    if (!candidate.offer.accepted()) {
      refusals.push_back(text("{}: {}", candidate.name, candidate.offer.detail));
    } else if (!candidate.offer.host_only) {
      menu.networks.push_back(std::move(candidate));
    }
  }
  if (menu.networks.empty()) {
    throw Error(Status::bad_environment,
                text("no transport reaches other hosts ({})",
                     refusals.empty() ? "none is installed" : join(refusals, "; ")));
  }
  return menu;
}

std::string choose_network(const std::vector<NetworkOffers>& offers, const std::string& preferred) {
  NetworkOffers common = offers.front();
  for (std::size_t rank = 1; rank < offers.size() && !common.empty(); ++rank) {
    NetworkOffers both;
    std::vector<std::string> missing;
    for (const auto& [name, priority] : common) {
      if (const auto own = offers[rank].find(name); own != offers[rank].end()) {
        both[name] = std::min(priority, own->second);
      } else {
        missing.push_back(name);
      }
    }
    if (both.empty()) {
      throw Error(
          Status::bad_environment,
          text("the ranks have no network in common: rank {} lacks {}; see gaspi_info there", rank,
               join(missing, " and ")));
    }
    common = std::move(both);
  }
  if (common.empty()) return {};
  if (common.contains(preferred)) return preferred;
  return std::ranges::max_element(common, {}, &NetworkOffers::value_type::second)->first;
}

std::string normal_transport_setting(std::string_view setting) {
  std::vector<std::string> names = split(lower_case(setting), ',');
  std::ranges::sort(names, {}, [](const std::string& name) { return name != kDefaultLocal; });
  return join(names, ",");
}

}  // namespace gasket
