#pragma once

#include "runtime/topology/mappers/tiling.h"

namespace gasket::topology {

// Cuts sets of cells into compact parts of given sizes. It tries equal blocks, jagged strips and
// repeated halving, and counts the stencil's edges to see which did best.
class Partitioner {
 public:
  using Sizes = std::span<const std::uint32_t>;

  explicit Partitioner(const Geometry& geometry)
      : geometry_(geometry), part_of_(geometry.problem().size()) {}

  // Reorders `cells` so that each part is one run. Sizes are multiples of the geometry's block.
  void partition(std::span<Cell> cells, Sizes sizes);

 private:
  void halve(std::span<Cell> cells, Sizes sizes) const;
  void tile(std::span<Cell> cells, Sizes sizes, const Tiling& tiling, std::size_t depth) const;
  double weight_inside_parts(std::span<const Cell> cells, Sizes sizes);

  const Geometry& geometry_;
  std::vector<std::uint32_t> part_of_;  // a part's number is never used again, so never cleared
  std::uint32_t last_part_ = 0;
};

}  // namespace gasket::topology
