#include "runtime/topology/mappers/tiling.h"

#include <algorithm>

namespace gasket::topology {
namespace {

constexpr std::size_t kJaggedTilings = 6;

// `slabs` is an average. A ring needs one cut more, unless it stays whole.
double weight_of_cuts(const Side& side, double slabs) {
  return side.cut * (side.ring ? std::min(slabs, 2 * (slabs - 1)) : slabs - 1);
}

// Tries every count of slabs along every axis but the last: fewer tries than the box has cells.
class TilingSearch {
 public:
  TilingSearch(const Box& box, std::size_t parts) : box_(box), parts_(parts) {
    for (std::size_t last = 0; last < box.size(); ++last) {
      if (box[last].extent == 1) continue;
      plan_ = {cheapest_first(box), Extents(box.size(), 1), 0};
      std::erase(plan_.order, last);
      plan_.order.push_back(last);
      descend(0, 1, 0);
    }
  }

  Tilings take() { return std::move(found_); }

 private:
  void descend(std::size_t depth, std::size_t columns, double estimate) {
    const std::size_t axis = plan_.order[depth];
    const Side& side = box_[axis];
    if (depth + 1 < box_.size()) {
      for (std::uint32_t slabs = 1; slabs <= side.extent && columns * slabs <= parts_; ++slabs) {
        plan_.slabs[axis] = slabs;
        descend(depth + 1, columns * slabs, estimate + weight_of_cuts(side, slabs));
      }
    } else if (parts_ <= columns * side.extent) {
      plan_.slabs[axis] = parts_ / columns;
      plan_.estimate = estimate + weight_of_cuts(side, double(parts_) / double(columns));
      consider(parts_ % columns == 0);
    }
  }

  void consider(bool exact) {
    for (std::size_t axis = 0; axis < box_.size() && exact; ++axis) {
      exact = box_[axis].extent % plan_.slabs[axis] == 0;
    }
    std::vector<Tiling>& jagged = found_.jagged;
    if (exact) {
      if (!found_.exact || plan_.estimate < found_.exact->estimate) found_.exact = plan_;
    } else if (jagged.size() < kJaggedTilings || plan_.estimate < jagged.back().estimate) {
      jagged.insert(std::ranges::upper_bound(jagged, plan_.estimate, {}, &Tiling::estimate), plan_);
      if (jagged.size() > kJaggedTilings) jagged.pop_back();
    }
  }

  const Box& box_;
  std::size_t parts_;
  Tiling plan_{};
  Tilings found_;
};

}  // namespace

Tilings plan_tilings(const Box& box, std::size_t parts) { return TilingSearch(box, parts).take(); }

}  // namespace gasket::topology
