#include "runtime/topology/mappers/geometry.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gasket::topology {
namespace {

// How many of an axis's planes an edge crosses.
std::int64_t reach(const Grid::Axis& axis, std::int64_t offset) {
  const std::int64_t extent = axis.extent;
  const std::int64_t steps = std::abs(offset);
  if (axis.periodic) return std::min(steps % extent, extent - steps % extent);
  return steps < extent ? steps : 0;
}

void unpack(const std::vector<std::uint32_t>& keys, std::span<Cell> cells) {
  std::ranges::transform(keys, cells.begin(), [](std::uint32_t key) { return Cell(key); });
}

}  // namespace

AxisOrder cheapest_first(const Box& box) {
  AxisOrder order(box.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t axis) {
    const Side& side = box[axis];
    return std::pair(side.extent == 1 ? HUGE_VAL : side.cut * (side.ring ? 2 : 1), axis);
  });
  return order;
}

AxisOrder rotated(AxisOrder order, std::size_t first) {
  std::rotate(order.begin(), order.begin() + std::ptrdiff_t(first), order.end());
  return order;
}

Geometry::Geometry(const MappingProblem& problem)
    : Geometry(problem, Extents(problem.grid.axes.size(), 1)) {}

Geometry::Geometry(const MappingProblem& problem, const Extents& block)
    : problem_(problem),
      block_size_(volume(block, kNoCell)),
      coordinates_(problem.size() * block.size()) {
  std::size_t stride = problem.size();
  for (std::size_t axis = 0; axis < block.size(); ++axis) {
    const Grid::Axis& along = problem.grid.axes[axis];
    extents_.push_back(along.extent / block[axis]);
    double traffic = 0;
    for (const Grid::Neighbour& entry : problem.grid.stencil) {
      traffic += double(entry.weight) * double(reach(along, entry.offset[axis]));
    }
    traffic_.push_back(traffic / block[axis]);
    stride /= along.extent;
    for (std::size_t cell = 0; cell < problem.size(); ++cell) {
      coordinates_[cell * block.size() + axis] = cell / stride % along.extent / block[axis];
    }
  }
}

std::vector<Cell> Geometry::all_cells() const {
  std::vector<Cell> cells(problem_.size());
  std::iota(cells.begin(), cells.end(), 0);
  return cells;
}

Box Geometry::box_of(std::span<const Cell> cells) const {
  Box box(extents_.size());
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    std::uint16_t low = UINT16_MAX;
    std::uint16_t high = 0;
    for (const Cell cell : cells) {
      low = std::min(low, coordinates_[cell * box.size() + axis]);
      high = std::max(high, coordinates_[cell * box.size() + axis]);
    }
    const std::uint32_t extent = high - low + 1;
    box[axis] = {extent, problem_.grid.axes[axis].periodic && extent == extents_[axis],
                 traffic_[axis] * double(cells.size()) / extent};
  }
  return box;
}

std::vector<std::uint32_t> Geometry::keys_of(std::span<const Cell> cells,
                                             const AxisOrder& order) const {
  std::vector<std::uint32_t> keys(cells.size());
  std::ranges::transform(cells, keys.begin(), [&](Cell cell) {
    std::uint32_t place = 0;
    for (const std::size_t axis : order) {
      place = place * extents_[axis] + coordinates_[cell * extents_.size() + axis];
    }
    return place << 16 | cell;
  });
  return keys;
}

void Geometry::sort(std::span<Cell> cells, const AxisOrder& order) const {
  std::vector<std::uint32_t> keys = keys_of(cells, order);
  std::ranges::sort(keys);
  unpack(keys, cells);
}

void Geometry::select(std::span<Cell> cells, std::size_t count, const AxisOrder& order) const {
  std::vector<std::uint32_t> keys = keys_of(cells, order);
  std::ranges::nth_element(keys, keys.begin() + std::ptrdiff_t(count));
  unpack(keys, cells);
}

}  // namespace gasket::topology
