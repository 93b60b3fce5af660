#pragma once

#include <functional>

#include "runtime/collective/group.h"
#include "runtime/topology/cart.h"

namespace gasket::topology {

// Makes a grid with all of a group's members, and gives each the same grid or the same failure.
// They gather what each was asked for; the first member then maps, and broadcasts the outcome.
//
// `requested_grid` throws Error for arguments that it refuses. A call that times out is resumed by
// the next one, which does not ask again.
Status create_cart(Group& group, const Job& job, Services& services,
                   const std::function<Grid()>& requested_grid, const Deadline& deadline,
                   std::optional<Cart>& cart);

}  // namespace gasket::topology
