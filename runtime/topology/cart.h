#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/base/rank.h"
#include "runtime/topology/grid.h"

namespace gasket::topology {

inline constexpr Rank kNoRank = kMaxRanks;

// A grid with a rank in each cell.
class Cart {
 public:
  Cart(Grid grid, std::vector<std::uint16_t> ranks);

  const Grid& grid() const { return grid_; }
  const std::vector<std::uint16_t>& ranks() const { return ranks_; }

  // Nothing unless `rank` is a member.
  std::optional<Cell> cell_of(Rank rank) const;

  // These give kNoRank beyond an open end.
  Rank rank_at(const Coordinates& coordinates) const;
  Rank neighbour_of(Cell cell, std::size_t axis, std::int64_t distance) const;

 private:
  Grid grid_;
  std::vector<std::uint16_t> ranks_;  // by cell
  std::vector<Cell> cells_;           // in the order of their ranks
};

// A process's grids, by ids that are never used again. Safe from any thread.
class CartTable {
 public:
  using Id = std::uint64_t;

  Id add(Cart cart);
  // Null if there is none. It stays whole even if another thread removes it.
  std::shared_ptr<const Cart> find(Id id) const;
  bool remove(Id id);

 private:
  mutable std::mutex mutex_;
  std::map<Id, std::shared_ptr<const Cart>> carts_;
  Id last_id_ = 0;
};

}  // namespace gasket::topology
