#include "runtime/topology/cart.h"

#include <algorithm>
#include <numeric>

namespace gasket::topology {

Cart::Cart(Grid grid, std::vector<std::uint16_t> ranks)
    : grid_(std::move(grid)), ranks_(std::move(ranks)), cells_(ranks_.size()) {
  std::iota(cells_.begin(), cells_.end(), 0);
  std::ranges::sort(cells_, {}, [&](Cell cell) { return ranks_[cell]; });
}

std::optional<Cell> Cart::cell_of(Rank rank) const {
  const auto found =
      std::ranges::lower_bound(cells_, rank, {}, [&](Cell cell) { return Rank(ranks_[cell]); });
  if (found == cells_.end() || ranks_[*found] != rank) return std::nullopt;
  return *found;
}

Rank Cart::rank_at(const Coordinates& coordinates) const {
  const Cell cell = cell_at(grid_, coordinates);
  return cell == kNoCell ? kNoRank : ranks_[cell];
}

Rank Cart::neighbour_of(Cell cell, std::size_t axis, std::int64_t distance) const {
  Coordinates coordinates = coordinates_of(grid_, cell);
  coordinates[axis] += distance;
  return rank_at(coordinates);
}

CartTable::Id CartTable::add(Cart cart) {
  const std::lock_guard guard(mutex_);
  carts_[++last_id_] = std::make_shared<const Cart>(std::move(cart));
  return last_id_;
}

std::shared_ptr<const Cart> CartTable::find(Id id) const {
  const std::lock_guard guard(mutex_);
  const auto found = carts_.find(id);
  return found == carts_.end() ? nullptr : found->second;
}

bool CartTable::remove(Id id) {
  const std::lock_guard guard(mutex_);
  return carts_.erase(id) > 0;
}

}  // namespace gasket::topology
