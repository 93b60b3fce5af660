// Which transports a job uses. Every rank evaluates these on the same input.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/plugin/loader.h"

namespace gasket {

// What one rank could use.
struct TransportMenu {
  // Loads only the plugins that `setting`, the value of GASPI_TRANSPORT, and the job's shape call
  // for. Throws Error if a transport that the setting names cannot be had.
  static TransportMenu survey(const PluginLoader& loader, const std::string& setting,
                              bool spans_hosts, bool has_local_peers);

  std::optional<Candidate> local;
  std::vector<Candidate> networks;  // only those that accept
};

// A rank's network transports, with their priorities.
using NetworkOffers = std::map<std::string, int>;

// The best network that every rank offers; `preferred` wins if it is one of them. Empty if the
// ranks need none. Throws Error if they have none in common.
std::string choose_network(const std::vector<NetworkOffers>& offers, const std::string& preferred);

// The setting in one spelling, for ranks to compare.
std::string normal_transport_setting(std::string_view setting);

}  // namespace gasket
