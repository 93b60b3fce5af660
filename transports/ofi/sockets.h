// The kernel's sockets beneath a TCP provider. libfabric has no call that ends one connection of a
// reliable endpoint, or a transfer that has begun on it, so they are found by their addresses.
#pragma once

#include "runtime/base/bytes.h"

namespace gasket::ofi {

// Addresses are the bytes of a `sockaddr_in` or a `sockaddr_in6`, as an endpoint's name is.

// The local address of this process's connection to `remote`; empty if it has none.
Bytes local_address_towards(ByteView remote);

// Resets this process's connections to `remote`, and discards what they have received. Unless it is
// empty, `local` must match too. The descriptors stay their owner's, who then gets an error.
void abort_connections(ByteView local, ByteView remote);

}  // namespace gasket::ofi
