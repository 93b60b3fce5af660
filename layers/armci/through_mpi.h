#pragma once

#include <type_traits>

#include "runtime/sync/remote_order.h"

namespace gasket::armci {

// For MPI's calls that tell other ranks something or hear from them. They order the program's
// accesses against those of handlers, in a way that ThreadSanitizer cannot see.
template <typename... Parameters>
void through_mpi(int (*call)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  remote_order::release();
  call(arguments...);
  remote_order::acquire();
}

}  // namespace gasket::armci
