#include "runtime/topology/mappers/partitioner.h"

#include "runtime/topology/cost.h"

namespace gasket::topology {
namespace {

struct Run {
  std::size_t parts;
  std::size_t cells;
};

// The first parts that come closest to one of `shares` equal shares, and leave a part for each
// of the others.
Run first_share(Partitioner::Sizes sizes, std::size_t cells, std::size_t shares) {
  Run run{1, sizes[0]};
  while (run.parts + shares - 1 < sizes.size() &&
         (2 * run.cells + sizes[run.parts]) * shares < 2 * cells) {
    run.cells += sizes[run.parts++];
  }
  return run;
}

}  // namespace

void Partitioner::partition(std::span<Cell> cells, Sizes sizes) {
  if (sizes.size() == 1) return;
  const Box box = geometry_.box_of(cells);
  if (cells.size() == sizes.size() * geometry_.block_size()) {
    return geometry_.sort(cells, cheapest_first(box));
  }

  std::vector<Cell> trial(cells.begin(), cells.end());
  double most_inside = -1;
  const auto keep_if_better = [&] {
    if (const double inside = weight_inside_parts(trial, sizes); inside > most_inside) {
      most_inside = inside;
      std::ranges::copy(trial, cells.begin());
    }
  };
  Tilings tilings = plan_tilings(box, sizes.size());
  if (tilings.exact) tilings.jagged.insert(tilings.jagged.begin(), *tilings.exact);
  for (const Tiling& tiling : tilings.jagged) {
    tile(trial, sizes, tiling, 0);
    keep_if_better();
  }
  halve(trial, sizes);
  keep_if_better();
}

void Partitioner::halve(std::span<Cell> cells, Sizes sizes) const {
  if (sizes.size() == 1) return;
  const Run half = first_share(sizes, cells.size(), 2);
  geometry_.select(cells, half.cells, cheapest_first(geometry_.box_of(cells)));
  halve(cells.first(half.cells), sizes.first(half.parts));
  halve(cells.subspan(half.cells), sizes.subspan(half.parts));
}

void Partitioner::tile(std::span<Cell> cells, Sizes sizes, const Tiling& tiling,
                       std::size_t depth) const {
  if (sizes.size() == 1) return;
  const bool last = depth + 1 == tiling.order.size();
  std::size_t slabs = std::min<std::size_t>(tiling.slabs[tiling.order[depth]], sizes.size());
  if (last || slabs > 1) geometry_.sort(cells, rotated(tiling.order, depth));
  for (; !last && slabs > 0; --slabs) {
    const Run slab = first_share(sizes, cells.size(), slabs);
    tile(cells.first(slab.cells), sizes.first(slab.parts), tiling, depth + 1);
    cells = cells.subspan(slab.cells);
    sizes = sizes.subspan(slab.parts);
  }
}

double Partitioner::weight_inside_parts(std::span<const Cell> cells, Sizes sizes) {
  std::uint64_t inside = 0;
  for (const std::uint32_t size : sizes) {
    const std::uint32_t part = ++last_part_;
    for (const Cell cell : cells.first(size)) part_of_[cell] = part;
    for (const Cell cell : cells.first(size)) {
      for_each_edge(geometry_.problem(), cell, [&](Cell neighbour, std::uint32_t weight) {
        inside += part_of_[neighbour] == part ? weight : 0;
      });
    }
    cells = cells.subspan(size);
  }
  return double(inside);
}

}  // namespace gasket::topology
