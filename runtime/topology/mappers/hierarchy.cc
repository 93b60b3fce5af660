#include "runtime/topology/mappers/hierarchy.h"

#include <numeric>

#include "runtime/topology/mappers/partitioner.h"

namespace gasket::topology {
namespace {

using Indices = std::span<const std::uint32_t>;

// Hosts or members that belong together, and the cells that they get.
struct Share {
  Indices owners;
  std::uint32_t size = 0;
  std::span<Cell> cells{};
};

// Gives each run of `owners` that are `together` a compact part of `cells`.
template <typename Together, typename SizeOf>
std::vector<Share> share_out(Partitioner& partitioner, std::span<Cell> cells, Indices owners,
                             Together together, SizeOf size_of) {
  std::vector<Share> shares;
  while (!owners.empty()) {
    std::size_t count = 1;
    while (count < owners.size() && together(owners[0], owners[count])) ++count;
    Share& share = shares.emplace_back(Share{owners.first(count)});
    for (const std::uint32_t owner : share.owners) share.size += size_of(owner);
    owners = owners.subspan(count);
  }
  // Parts of one size then lie in the same slabs, whose width suits them all.
  std::ranges::stable_sort(shares, std::greater(), &Share::size);
  std::vector<std::uint32_t> sizes(shares.size());
  std::ranges::transform(shares, sizes.begin(), &Share::size);
  partitioner.partition(cells, sizes);
  for (Share& share : shares) {
    share.cells = cells.first(share.size);
    cells = cells.subspan(share.size);
  }
  return shares;
}

struct Descent {
  // `hosts` are sorted by path, and share its first `depth` switches.
  void divide(std::span<Cell> cells, Indices hosts, std::size_t depth) {
    if (hosts.size() == 1) {
      for (const Cell cell : cells) result[cell] = hosts[0];
      return;
    }
    const auto same_switch = [&](std::uint32_t one, std::uint32_t other) {
      return depth < paths[one].size() && paths[one][depth] == paths[other][depth];
    };
    for (const Share& share : share_out(partitioner, cells, hosts, same_switch,
                                        [&](std::uint32_t host) { return sizes[host]; })) {
      divide(share.cells, share.owners, depth + 1);
    }
  }

  const std::vector<Network::Place>& paths;
  std::vector<std::uint32_t> sizes;
  Partitioner partitioner;
  HostMap result;
};

}  // namespace

std::vector<std::uint32_t> host_sizes(const MappingProblem& problem) {
  std::vector<std::uint32_t> sizes(problem.host_count());
  for (const MappingProblem::Member& member : problem.members) ++sizes[member.host];
  return sizes;
}

std::optional<Extents> host_block(const MappingProblem& problem) {
  const auto [smallest, largest] = std::ranges::minmax(host_sizes(problem));
  if (smallest != largest || largest == 1) return std::nullopt;
  const Geometry geometry(problem);
  const auto tiling =
      plan_tilings(geometry.box_of(geometry.all_cells()), problem.host_count()).exact;
  if (!tiling) return std::nullopt;
  Extents block = extents_of(problem.grid);
  std::ranges::transform(block, tiling->slabs, block.begin(), std::divides());
  return block;
}

HostMap divide_among_hosts(const Geometry& geometry, const std::vector<Network::Place>& paths) {
  const MappingProblem& problem = geometry.problem();
  std::vector<std::uint32_t> hosts(paths.size());
  std::iota(hosts.begin(), hosts.end(), 0);
  std::ranges::stable_sort(hosts, {}, [&](std::uint32_t host) -> auto& { return paths[host]; });
  Descent descent{paths, host_sizes(problem), Partitioner(geometry), HostMap(problem.size())};
  std::vector<Cell> cells = geometry.all_cells();
  descent.divide(cells, hosts, 0);
  return std::move(descent.result);
}

Placement seat_members(const MappingProblem& problem, const HostMap& hosts) {
  const Geometry geometry(problem);
  std::vector<Cell> cells = geometry.all_cells();
  std::ranges::stable_sort(cells, {}, [&](Cell cell) { return hosts[cell]; });
  std::vector<std::uint32_t> members = identity_placement(problem.size());
  std::ranges::stable_sort(members, {}, [&](std::uint32_t member) {
    return std::pair(problem.members[member].host, problem.members[member].numa_node);
  });
  const auto same_node = [&](std::uint32_t one, std::uint32_t other) {
    return problem.members[one].numa_node == problem.members[other].numa_node;
  };

  Partitioner partitioner(geometry);
  Placement placement(problem.size());
  std::size_t first = 0;
  for (const std::uint32_t size : host_sizes(problem)) {
    for (const Share& node :
         share_out(partitioner, std::span(cells).subspan(first, size),
                   Indices(members).subspan(first, size), same_node, [](auto) { return 1U; })) {
      std::ranges::sort(node.cells);
      for (std::size_t seat = 0; seat < node.size; ++seat) {
        placement[node.cells[seat]] = node.owners[seat];
      }
    }
    first += size;
  }
  return placement;
}

}  // namespace gasket::topology
