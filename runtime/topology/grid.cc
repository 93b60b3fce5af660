#include "runtime/topology/grid.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::topology {
namespace {

// `count` factors of `product`, none above `largest`, in falling order and with the least sum.
std::optional<Extents> balanced_factors(std::uint32_t product, std::size_t count,
                                        std::uint32_t largest) {
  if (product == 1) return Extents(count, 1);
  if (count == 0) return std::nullopt;
  const auto sum = [](const Extents& factors) {
    return std::reduce(factors.begin(), factors.end());
  };
  std::optional<Extents> best;
  for (std::uint32_t first = 2; first <= std::min(product, largest); ++first) {
    if (product % first != 0) continue;
    auto factors = balanced_factors(product / first, count - 1, first);
    if (!factors) continue;
    factors->insert(factors->begin(), first);
    if (!best || sum(*factors) < sum(*best)) best = std::move(factors);
  }
  return best;
}

// `cell` is a place in the grid of the axes before `axis`. Gives the place with one axis more.
Cell extend(Cell cell, const Grid::Axis& axis, std::int64_t coordinate) {
  const std::int64_t extent = axis.extent;
  if (coordinate < 0 || coordinate >= extent) {
    if (!axis.periodic) return kNoCell;
    coordinate = (coordinate % extent + extent) % extent;
  }
  return cell == kNoCell ? kNoCell : Cell(cell * extent + coordinate);
}

}  // namespace

Extents choose_extents(std::uint32_t cells, Extents extents) {
  Extents fixed = extents;
  const std::size_t open = std::erase(fixed, 0);
  const auto taken = std::uint32_t(volume(fixed, cells));
  const auto factors =
      cells % taken == 0 ? balanced_factors(cells / taken, open, cells) : std::nullopt;
  if (!factors) {
    throw Error(Status::bad_count, text("no {} grid has {} cells", describe(extents), cells));
  }
  auto next = factors->begin();
  for (std::uint32_t& extent : extents) {
    if (extent == 0) extent = *next++;
  }
  return extents;
}

std::vector<Grid::Neighbour> axis_stencil(std::size_t axes) {
  std::vector<Grid::Neighbour> stencil(2 * axes, {std::vector<std::int32_t>(axes), 1});
  for (std::size_t axis = 0; axis < axes; ++axis) {
    stencil[2 * axis].offset[axis] = -1;
    stencil[2 * axis + 1].offset[axis] = 1;
  }
  return stencil;
}

Grid make_grid(const Extents& extents, bool periodic) {
  Grid grid{{}, axis_stencil(extents.size())};
  for (const std::uint32_t extent : extents) grid.axes.push_back({extent, periodic});
  return grid;
}

Extents extents_of(const Grid& grid) {
  Extents extents(grid.axes.size());
  std::ranges::transform(grid.axes, extents.begin(), &Grid::Axis::extent);
  return extents;
}

std::uint64_t volume(const Extents& extents, std::uint32_t limit) {
  std::uint64_t product = 1;
  for (const std::uint32_t extent : extents) product = std::min(product * extent, limit + 1UL);
  return product;
}

std::string describe(const Extents& extents) {
  std::string description;
  for (const std::uint32_t extent : extents) {
    description += text("{}{}", description.empty() ? "" : "x", extent);
  }
  return description;
}

Coordinates coordinates_of(const Grid& grid, Cell cell) {
  Coordinates coordinates(grid.axes.size());
  for (std::size_t axis = grid.axes.size(); axis-- > 0;) {
    coordinates[axis] = cell % grid.axes[axis].extent;
    cell /= grid.axes[axis].extent;
  }
  return coordinates;
}

Cell cell_at(const Grid& grid, const Coordinates& coordinates) {
  Cell cell = 0;
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    cell = extend(cell, grid.axes[axis], coordinates[axis]);
  }
  return cell;
}

std::vector<Cell> neighbour_table(const Grid& grid) {
  const std::size_t entries = grid.stencil.size();
  std::vector<Cell> table(entries, 0);
  for (std::size_t axis = 0; axis < grid.axes.size() && entries > 0; ++axis) {
    std::vector<Cell> longer;
    longer.reserve(table.size() * grid.axes[axis].extent);
    for (std::size_t row = 0; row < table.size(); row += entries) {
      for (std::int64_t coordinate = 0; coordinate < grid.axes[axis].extent; ++coordinate) {
        for (std::size_t entry = 0; entry < entries; ++entry) {
          longer.push_back(extend(table[row + entry], grid.axes[axis],
                                  coordinate + grid.stencil[entry].offset[axis]));
        }
      }
    }
    table = std::move(longer);
  }
  for (std::size_t index = 0; index < table.size(); ++index) {
    if (table[index] == index / entries) table[index] = kNoCell;
  }
  return table;
}

}  // namespace gasket::topology
