#include "runtime/topology/topology_file.h"

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/line_reader.h"
#include "runtime/topology/network_reader.h"

namespace gasket::topology {

std::pair<std::size_t, bool> HostNames::add(std::string_view name) {
  const auto [entry, is_new] = numbers_.emplace(lower_case(name), numbers_.size());
  return {entry->second, is_new};
}

std::size_t HostNames::find(const std::string& host, std::size_t line) const {
  const std::string name = lower_case(host);
  for (const std::string& spelling : {name, name.substr(0, name.find('.'))}) {
    if (const auto found = numbers_.find(spelling); found != numbers_.end()) return found->second;
  }
  const auto is_longer_form = [&](auto entry) {
    return entry != numbers_.end() && entry->first.starts_with(name + '.');
  };
  const auto first = numbers_.lower_bound(name + '.');
  if (!is_longer_form(first)) {
    throw LateFault(line, text("the job's host {} is not in this network", quoted_excerpt(host)));
  }
  if (const auto second = std::next(first); is_longer_form(second)) {
    throw LateFault(line, text("the job's host {} could be {} or {}", quoted_excerpt(host),
                               first->first, second->first));
  }
  return first->second;
}

Network find_network(const std::vector<std::string>& hosts, const Services& services) {
  const std::string path = services.text_setting("GASPI_TOPOLOGY_FILE");
  if (!path.empty()) return read_topology_file(path, hosts);
  return {Network::Shape::flat, {}, std::vector<Network::Place>(hosts.size())};
}

Network read_topology_file(const std::string& path, const std::vector<std::string>& hosts) {
  std::unique_ptr<NetworkReader> reader;
  read_lines(path,
             [&](std::string_view line, std::size_t number) {
               if (!reader) {
                 const bool is_slurm = line.find_first_of("=\\") != std::string_view::npos;
                 reader = is_slurm ? make_switch_reader() : make_lattice_reader();
               }
               reader->take(line, number);
             },
             {.tabs = true});
  if (!reader) refuse("{} describes no network", path);
  try {
    return reader->finish(hosts);
  } catch (const LateFault& fault) {
    refuse("{}:{}: {}", path, fault.line, fault.what());
  }
}

Extents parse_extents(std::string_view description) {
  std::string words = lower_case(description);
  for (const std::string_view times : {"x", "\u00d7", "*", ","}) {
    for (std::size_t at = 0; (at = words.find(times, at)) != std::string::npos;) {
      words.replace(at, times.size(), times.size(), ' ');
    }
  }
  Extents extents;
  for (const std::string& word : split(words, ' '))
    extents.push_back(whole_number(word).value_or(0));
  if (extents.empty() || std::ranges::count(extents, 0) > 0) {
    refuse("expected dimensions of at least 1, such as 5x3x2, not {}", quoted_excerpt(description));
  }
  return extents;
}

std::string describe(const Network& network) {
  if (!network.is_lattice()) return network.shape == Network::Shape::tree ? "switch tree" : "flat";
  return (network.shape == Network::Shape::mesh ? "mesh " : "torus ") + describe(network.extents);
}

}  // namespace gasket::topology
