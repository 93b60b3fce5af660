#pragma once

#include "runtime/topology/grid.h"

namespace gasket::topology {

// The indices of a grid's axes, in some order.
using AxisOrder = std::vector<std::size_t>;

// One side of the bounding box of some cells.
struct Side {
  std::uint32_t extent;  // in blocks
  bool ring;             // its ends meet
  double cut;            // the weight of the edges that one flat cut across it severs, roughly
};
using Box = std::vector<Side>;

// The cheapest axis to cut in two comes first, and those of extent 1 come last.
AxisOrder cheapest_first(const Box& box);

// The same cycle of axes, starting at `order[first]`.
AxisOrder rotated(AxisOrder order, std::size_t first);

// Measures and orders sets of cells. It sees the grid as made of equal blocks, whose cells it keeps
// together.
class Geometry {
 public:
  explicit Geometry(const MappingProblem& problem);
  Geometry(const MappingProblem& problem, const Extents& block);

  const MappingProblem& problem() const { return problem_; }
  std::size_t block_size() const { return block_size_; }

  std::vector<Cell> all_cells() const;
  Box box_of(std::span<const Cell> cells) const;

  // By their coordinates along the first axis of `order`, then the second, and so on.
  void sort(std::span<Cell> cells, const AxisOrder& order) const;
  // Only brings the first `count` of that order to the front.
  void select(std::span<Cell> cells, std::size_t count, const AxisOrder& order) const;

 private:
  // The place in the order, above the cell itself.
  std::vector<std::uint32_t> keys_of(std::span<const Cell> cells, const AxisOrder& order) const;

  const MappingProblem& problem_;
  std::size_t block_size_;
  Extents extents_;                         // in blocks
  std::vector<double> traffic_;             // for each axis: how far a cell's edges go, in blocks
  std::vector<std::uint16_t> coordinates_;  // of each cell's block
};

}  // namespace gasket::topology
