#include "runtime/topology/mappers/folding.h"

#include <algorithm>

namespace gasket::topology {
namespace {

// The estimate sees flat cuts only. Slabs that do not divide an axis have steps in them, and slabs
// thinner than a cell lie across the next axis.
constexpr double kJaggedPenalty = 1.25;
constexpr double kThinPenalty = 2;

// A walk through some of the network's axes, the fastest first.
class Walk {
 public:
  Walk(const Occupancy& occupancy, const Folding& folding, std::size_t grid_axis, bool ring)
      : occupancy_(occupancy), ring_(ring) {
    for (std::size_t axis = 0; axis < folding.size(); ++axis) {
      if (folding[axis] == grid_axis && extent(axis) > 1) axes_.push_back(axis);
    }
    // A comb comes back to its start if its teeth are closed, or if it has an even number of them.
    std::ranges::stable_sort(axes_, {}, [&](std::size_t axis) {
      return std::pair(!occupancy.axes[axis].closed, extent(axis) % 2);
    });
    if (axes_.size() > 1 && !occupancy.axes[axes_[0]].closed) std::swap(axes_[0], axes_[1]);
  }

  std::uint32_t length() const {
    std::uint32_t product = 1;
    for (const std::size_t axis : axes_) product *= extent(axis);
    return product;
  }

  // Of all its steps together.
  std::uint32_t hops() const {
    if (!ring_ || axes_.empty()) return length() - 1;
    return is_hairpin() ? 2 * (length() - 1) : length();
  }

  std::uint32_t position_of(std::uint32_t host) const {
    std::uint32_t position = 0;
    std::uint32_t row_length = 1;
    for (const std::size_t axis : axes_) {
      const std::uint32_t row = occupancy_.positions.of(host, axis);
      position = ring_ && row_length > 1 ? along_comb(position, row_length, row, extent(axis))
                                         : along_snake(position, row_length, row);
      row_length *= extent(axis);
    }
    if (!is_hairpin()) return position;
    return position % 2 == 0 ? position / 2 : row_length - 1 - position / 2;
  }

 private:
  static std::uint32_t along_snake(std::uint32_t column, std::uint32_t columns, std::uint32_t row) {
    return row * columns + (row % 2 == 0 ? column : columns - 1 - column);
  }

  // Snakes through all columns but the first, and comes back through that.
  static std::uint32_t along_comb(std::uint32_t column, std::uint32_t columns, std::uint32_t row,
                                  std::uint32_t rows) {
    return column == 0 ? rows * columns - 1 - row : along_snake(column - 1, columns - 1, row);
  }

  // A ring on an open line goes out by the even places and back by the odd ones.
  bool is_hairpin() const {
    return ring_ && axes_.size() == 1 && !occupancy_.axes[axes_[0]].closed;
  }

  std::uint32_t extent(std::size_t axis) const { return occupancy_.axes[axis].extent; }

  const Occupancy& occupancy_;
  bool ring_;
  std::vector<std::size_t> axes_;
};

struct RatedFolding {
  double estimate;
  bool exact;
  Folding folding;
};

RatedFolding rate(const Occupancy& occupancy, const Box& grid, const Folding& folding) {
  double hops = 0;
  double penalty = 1;
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const Walk walk(occupancy, folding, axis, grid[axis].ring);
    hops += grid[axis].cut * walk.hops();
    if (walk.length() > grid[axis].extent) {
      penalty *= std::min(kThinPenalty, kJaggedPenalty * walk.length() / grid[axis].extent);
    } else if (grid[axis].extent % walk.length() != 0) {
      penalty *= kJaggedPenalty;
    }
  }
  return {hops * penalty, penalty == 1, folding};
}

}  // namespace

Occupancy::Occupancy(const Network& network)
    : positions{network.extents.size(),
                std::vector<std::uint32_t>(network.places.size() * network.extents.size())} {
  for (std::size_t axis = 0; axis < positions.axes; ++axis) {
    Extents planes(network.places.size());
    std::ranges::transform(network.places, planes.begin(),
                           [&](auto& place) { return place[axis]; });
    std::ranges::sort(planes);
    planes.erase(std::unique(planes.begin(), planes.end()), planes.end());

    // A torus is opened at its widest gap, so that hosts around its seam stay together.
    const bool torus = network.shape == Network::Shape::torus;
    std::size_t first = 0;
    std::uint32_t widest_gap = planes.front() + network.extents[axis] - planes.back();
    for (std::size_t next = 1; torus && next < planes.size(); ++next) {
      const std::uint32_t gap = planes[next] - planes[next - 1];
      if (gap > widest_gap) widest_gap = gap, first = next;
    }
    const auto count = std::uint32_t(planes.size());
    axes.push_back({count, count <= 2 || (torus && 2 * widest_gap < network.extents[axis])});
    for (std::size_t host = 0; host < network.places.size(); ++host) {
      const auto plane = std::ranges::lower_bound(planes, network.places[host][axis]);
      positions.values[host * positions.axes + axis] =
          (plane - planes.begin() + count - first) % count;
    }
  }
}

std::vector<Folding> plan_foldings(const Occupancy& occupancy, const Box& grid, std::size_t count) {
  // A bound on the search: with 6 axes, the most that a network has, it makes 46,656 foldings.
  constexpr std::size_t kMostGridAxes = 6;
  AxisOrder choices = cheapest_first(grid);
  choices.resize(std::min(choices.size(), kMostGridAxes));

  std::vector<Folding> foldings(1);
  for (const Occupancy::Axis& axis : occupancy.axes) {
    std::vector<Folding> longer;
    for (const Folding& start : foldings) {
      for (const std::size_t choice :
           std::span(choices).first(axis.extent == 1 ? 1 : choices.size())) {
        longer.emplace_back(start).push_back(choice);
      }
    }
    foldings = std::move(longer);
  }

  std::vector<RatedFolding> rated;
  rated.reserve(foldings.size());
  for (const Folding& folding : foldings) rated.push_back(rate(occupancy, grid, folding));
  std::ranges::stable_sort(rated, {}, &RatedFolding::estimate);
  // The best exact one is always tried: it alone is sure to be as good as its estimate.
  if (const auto exact = std::ranges::find_if(rated, &RatedFolding::exact); exact != rated.end()) {
    std::rotate(rated.begin(), exact, exact + 1);
  }
  foldings.resize(std::min(count, foldings.size()));
  for (std::size_t place = 0; place < foldings.size(); ++place)
    foldings[place] = rated[place].folding;
  return foldings;
}

Positions fold(const Occupancy& occupancy, const Box& grid, const Folding& folding) {
  const std::size_t hosts = occupancy.positions.values.size() / occupancy.positions.axes;
  Positions positions{grid.size(), std::vector<std::uint32_t>(hosts * grid.size())};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const Walk walk(occupancy, folding, axis, grid[axis].ring);
    for (std::uint32_t host = 0; host < hosts; ++host) {
      positions.values[host * grid.size() + axis] = walk.position_of(host);
    }
  }
  return positions;
}

}  // namespace gasket::topology
