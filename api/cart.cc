// Cartesian grids.
#include <algorithm>

#include "api/entry.h"
#include "runtime/runtime.h"
#include "runtime/topology/creation.h"

using namespace gasket;
using topology::Cart;

static_assert(GASPIX_CART_DIMS_MAX == topology::kMaxAxes);
static_assert(GASPIX_NO_RANK == topology::kNoRank);

namespace {

topology::CartTable& carts() {
  // Never destroyed: programs call the library from their static destructors.
  static auto* const table = new topology::CartTable;
  return *table;
}

// `body` takes the Cart and this process's rank.
template <typename Body>
gaspi_return_t with_cart(gaspix_cart_t id, Body body, const char* call = __builtin_FUNCTION()) {
  return with_runtime(
      [&](Runtime& runtime) {
        const std::shared_ptr<const Cart> cart = carts().find(id);
        return cart ? body(*cart, runtime.job.rank) : Status::bad_group;
      },
      call);
}

topology::Extents extents_from(gaspi_number_t num_dims, const int* dims, int smallest) {
  if (num_dims == 0 || num_dims > GASPIX_CART_DIMS_MAX) {
    throw Error(Status::bad_count,
                text("a grid has 1 to {} dimensions, not {}", GASPIX_CART_DIMS_MAX, num_dims));
  }
  if (dims == nullptr) throw Error(Status::null_pointer, "dims is null");
  if (const int least = *std::min_element(dims, dims + num_dims); least < smallest) {
    throw Error(Status::bad_count, text("a dimension is {}", least));
  }
  return {dims, dims + num_dims};
}

std::vector<Grid::Neighbour> stencil_from(const gaspix_stencil_t& stencil, std::size_t num_dims) {
  if (stencil.count > GASPIX_STENCIL_MAX) {
    throw Error(Status::bad_count, text("a stencil has at most {} entries, not {}",
                                        GASPIX_STENCIL_MAX, stencil.count));
  }
  if (stencil.count > 0 && stencil.offsets == nullptr) {
    throw Error(Status::null_pointer, "the stencil's offsets are null");
  }
  std::vector<Grid::Neighbour> entries(stencil.count);
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    const int* offset = stencil.offsets + entry * num_dims;
    entries[entry] = {{offset, offset + num_dims}, stencil.weights ? stencil.weights[entry] : 1};
  }
  return entries;
}

}  // namespace

gaspi_return_t pgaspix_cart_dims(gaspi_number_t size, gaspi_number_t num_dims, int* dims) {
  return guarded([&] {
    if (size == 0 || size > kMaxRanks) return Status::bad_count;
    std::ranges::copy(topology::choose_extents(size, extents_from(num_dims, dims, 0)), dims);
    return Status::success;
  });
}
GASKET_EXPORT(gaspix_cart_dims);

gaspi_return_t pgaspix_cart_create(gaspi_group_t group, gaspi_number_t num_dims, const int* dims,
                                   const int* periodic, const gaspix_stencil_t* stencil,
                                   gaspix_cart_t* cart, gaspi_timeout_t timeout_ms) {
  const auto requested_grid = [&] {
    if (cart == nullptr) throw Error(Status::null_pointer, "cart is null");
    Grid grid = topology::make_grid(extents_from(num_dims, dims, 1), false);
    for (std::size_t axis = 0; periodic != nullptr && axis < num_dims; ++axis) {
      grid.axes[axis].periodic = periodic[axis] != 0;
    }
    if (stencil != nullptr) grid.stencil = stencil_from(*stencil, num_dims);
    return grid;
  };
  return with_runtime([&](Runtime& runtime) {
    return runtime.groups->use(group, Activity::extension, [&](Group& found) {
      std::optional<Cart> made;
      const Status status = topology::create_cart(found, runtime.job, runtime.environment.services,
                                                  requested_grid, Deadline(timeout_ms), made);
      if (!made) return status;
      return cart != nullptr ? give(cart, carts().add(*std::move(made))) : Status::null_pointer;
    });
  });
}
GASKET_EXPORT(gaspix_cart_create);

gaspi_return_t pgaspix_cart_free(gaspix_cart_t cart) {
  return with_runtime(
      [&](Runtime&) { return carts().remove(cart) ? Status::success : Status::bad_group; });
}
GASKET_EXPORT(gaspix_cart_free);

gaspi_return_t pgaspix_cart_coords(gaspix_cart_t cart, gaspi_rank_t rank, int* coords) {
  return with_cart(cart, [&](const Cart& found, Rank) {
    const std::optional<Cell> cell = found.cell_of(rank);
    if (!cell) return Status::bad_rank;
    if (coords == nullptr) return Status::null_pointer;
    std::ranges::copy(topology::coordinates_of(found.grid(), *cell), coords);
    return Status::success;
  });
}
GASKET_EXPORT(gaspix_cart_coords);

gaspi_return_t pgaspix_cart_rank(gaspix_cart_t cart, const int* coords, gaspi_rank_t* rank) {
  return with_cart(cart, [&](const Cart& found, Rank) {
    if (coords == nullptr) return Status::null_pointer;
    return give(rank, found.rank_at({coords, coords + found.grid().axes.size()}));
  });
}
GASKET_EXPORT(gaspix_cart_rank);

gaspi_return_t pgaspix_cart_shift(gaspix_cart_t cart, gaspi_number_t dim, int distance,
                                  gaspi_rank_t* source, gaspi_rank_t* destination) {
  return with_cart(cart, [&](const Cart& found, Rank self) {
    if (dim >= found.grid().axes.size()) return Status::bad_count;
    if (source == nullptr || destination == nullptr) return Status::null_pointer;
    const Cell cell = found.cell_of(self).value();
    *source = gaspi_rank_t(found.neighbour_of(cell, dim, -std::int64_t(distance)));
    *destination = gaspi_rank_t(found.neighbour_of(cell, dim, distance));
    return Status::success;
  });
}
GASKET_EXPORT(gaspix_cart_shift);

gaspi_return_t pgaspix_cart_index(gaspix_cart_t cart, gaspi_rank_t rank, gaspi_number_t* index) {
  return with_cart(cart, [&](const Cart& found, Rank) {
    const std::optional<Cell> cell = found.cell_of(rank);
    return cell ? give(index, *cell) : Status::bad_rank;
  });
}
GASKET_EXPORT(gaspix_cart_index);

gaspi_return_t pgaspix_cart_ranks(gaspix_cart_t cart, gaspi_rank_t* ranks) {
  return with_cart(cart, [&](const Cart& found, Rank) {
    if (ranks == nullptr) return Status::null_pointer;
    std::ranges::copy(found.ranks(), ranks);
    return Status::success;
  });
}
GASKET_EXPORT(gaspix_cart_ranks);
