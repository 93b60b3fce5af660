#pragma once

#include <algorithm>

#include "runtime/base/text.h"
#include "test/support/process.h"

namespace gasket::test {

// Whether the guest's RDMA connection manager has nothing left but listeners. `roce` hangs up a
// moment after a link is wired, since each connection holds one of the host's ports.
inline bool connection_manager_is_idle() {
  const Outcome ids = run({{"rdma", "resource", "show", "cm_id"}});
  return ids.status == 0 && std::ranges::all_of(split(ids.out, '\n'), [](const std::string& id) {
           return id.contains("state LISTEN");
         });
}

}  // namespace gasket::test
