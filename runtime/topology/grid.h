// The arithmetic of Cartesian grids.
#pragma once

#include <string>

#include "runtime/plugin/mapper.h"

namespace gasket::topology {

inline constexpr std::size_t kMaxAxes = 16;

using Extents = std::vector<std::uint32_t>;
using Coordinates = std::vector<std::int64_t>;

// Replaces each 0 so that the product is `cells`, with the least sum and the largest first.
// Throws Error if there is no way.
Extents choose_extents(std::uint32_t cells, Extents extents);

// One step each way along each axis.
std::vector<Grid::Neighbour> axis_stencil(std::size_t axes);

// With the axes' stencil.
Grid make_grid(const Extents& extents, bool periodic);

Extents extents_of(const Grid& grid);

// The product, or `limit` + 1 if it is greater than `limit`.
std::uint64_t volume(const Extents& extents, std::uint32_t limit);

// As in "5x3x2".
std::string describe(const Extents& extents);

Coordinates coordinates_of(const Grid& grid, Cell cell);

// Wraps around periodic axes, and gives kNoCell beyond the ends of the others.
Cell cell_at(const Grid& grid, const Coordinates& coordinates);

// The table behind MappingProblem::neighbours_of.
std::vector<Cell> neighbour_table(const Grid& grid);

}  // namespace gasket::topology
