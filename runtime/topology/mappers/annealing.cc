#include "runtime/topology/mappers/annealing.h"

#include <numeric>
#include <random>

#include "runtime/topology/mappers/hierarchy.h"

namespace gasket::topology {
namespace {

constexpr std::size_t kTradesPerHost = 2000;
constexpr std::size_t kMostLinksWeighed = 6'000'000;
// With fewer trades there is no time to cool down again, so only gains are accepted.
constexpr std::size_t kFewestTradesToHeat = 200;
constexpr unsigned kLongestStroll = 3;

// All edges between two parts, in both directions.
struct Link {
  std::uint32_t part;
  double weight;
};

std::vector<std::vector<Link>> links_between(const MappingProblem& problem, const HostMap& parts) {
  std::vector<std::vector<Link>> links(problem.host_count());
  const auto add = [&](std::uint32_t from, std::uint32_t to, double weight) {
    const auto link = std::ranges::lower_bound(links[from], to, {}, &Link::part);
    (link != links[from].end() && link->part == to ? link : links[from].insert(link, {to, 0}))
        ->weight += weight;
  };
  for (std::size_t cell = 0; cell < problem.size(); ++cell) {
    for_each_edge(problem, cell, [&](Cell neighbour, double weight) {
      if (parts[cell] == parts[neighbour]) return;
      add(parts[cell], parts[neighbour], weight);
      add(parts[neighbour], parts[cell], weight);
    });
  }
  return links;
}

}  // namespace

HostMap anneal(const MappingProblem& problem, HostMap hosts) {
  // A part keeps the number of the host that it starts on.
  const auto links = links_between(problem, hosts);
  const std::vector<std::uint32_t> sizes = host_sizes(problem);
  std::vector<std::uint32_t> host_of(links.size());
  std::iota(host_of.begin(), host_of.end(), 0);

  std::size_t link_count = 0;
  double total_weight = 0;
  for (const std::vector<Link>& of_part : links) {
    link_count += of_part.size();
    for (const Link& link : of_part) total_weight += link.weight;
  }
  if (link_count == 0) return hosts;

  const auto loss_of_move = [&](std::uint32_t part, std::uint32_t partner) {
    double loss = 0;
    for (const auto& [other, weight] : links[part]) {
      if (other == partner) continue;
      loss += weight * (double(hops_between(problem.network, host_of[partner], host_of[other])) -
                        hops_between(problem.network, host_of[part], host_of[other]));
    }
    return loss;
  };

  std::minstd_rand random;
  const std::size_t rounds = std::min(kTradesPerHost, kMostLinksWeighed / (2 * link_count));
  const double heat = rounds < kFewestTradesToHeat ? 0 : total_weight / double(links.size());
  for (std::size_t round = 1; round <= rounds; ++round) {
    const double threshold = 0.7 * heat * double(rounds - round) / double(rounds);
    for (std::uint32_t part = 0; part < links.size(); ++part) {
      if (links[part].empty()) continue;
      // Parts that are near in the grid are on hosts that are near in the network.
      std::uint32_t partner = part;
      for (unsigned steps = 1 + random() % kLongestStroll; steps > 0; --steps) {
        partner = links[partner][random() % links[partner].size()].part;
      }
      if (partner != part && sizes[partner] == sizes[part] &&
          loss_of_move(part, partner) + loss_of_move(partner, part) <= threshold) {
        std::swap(host_of[part], host_of[partner]);
      }
    }
  }
  for (std::uint32_t& host : hosts) host = host_of[host];
  return hosts;
}

}  // namespace gasket::topology
