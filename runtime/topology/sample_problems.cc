#include "runtime/topology/sample_problems.h"

#include <algorithm>

namespace gasket::topology::sample {
namespace {

std::vector<Network::Place> all_places(const Extents& extents) {
  std::vector<Network::Place> places(1);
  for (const std::uint32_t extent : extents) {
    std::vector<Network::Place> longer;
    for (const Network::Place& place : places) {
      for (std::uint32_t next = 0; next < extent; ++next)
        longer.emplace_back(place).push_back(next);
    }
    places = std::move(longer);
  }
  return places;
}

}  // namespace

Grid with_stencil(Grid grid, std::vector<Grid::Neighbour> stencil) {
  grid.stencil = std::move(stencil);
  return grid;
}

std::vector<Grid::Neighbour> box_stencil(std::size_t axes, std::uint32_t side) {
  std::vector<Grid::Neighbour> stencil;
  for (const Network::Place& place : all_places(Extents(axes, 3))) {
    Grid::Neighbour& entry = stencil.emplace_back(Grid::Neighbour{{}, 1});
    for (const std::uint32_t coordinate : place) {
      entry.offset.push_back(std::int32_t(coordinate) - 1);
      if (coordinate == 1) entry.weight *= side;
    }
  }
  return stencil;
}

Network flat(std::size_t hosts) {
  return {Network::Shape::flat, {}, std::vector<Network::Place>(hosts)};
}

Network lattice(Network::Shape shape, const Extents& extents, std::size_t hosts,
                std::mt19937& random) {
  Network network{shape, extents, all_places(extents)};
  std::ranges::shuffle(network.places, random);
  network.places.erase(network.places.begin() + std::ptrdiff_t(hosts), network.places.end());
  return network;
}

Network tree(const Extents& fan_outs, std::size_t hosts, std::mt19937& random) {
  Network network = lattice(Network::Shape::tree, fan_outs, hosts, random);
  network.extents.clear();
  for (Network::Place& path : network.places) {
    path.pop_back();
    for (std::size_t level = 1; level < path.size(); ++level) {
      path[level] += (path[level - 1] + 1) * std::ranges::max(fan_outs);
    }
  }
  return network;
}

std::vector<MappingProblem::Member> members(std::size_t count, const Extents& sizes,
                                            std::uint32_t numa_nodes) {
  std::vector<MappingProblem::Member> made;
  for (std::uint32_t host = 0; made.size() < count; ++host) {
    for (std::uint32_t seat = 0; seat < sizes[host % sizes.size()] && made.size() < count; ++seat) {
      made.push_back({host, std::int32_t(seat % numa_nodes)});
    }
  }
  return made;
}

}  // namespace gasket::topology::sample
