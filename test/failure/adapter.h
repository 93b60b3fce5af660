// The kernel's view of the RDMA adapter that a test runs on.
#pragma once

#include <map>
#include <string>

namespace gasket::test {

// Whether GASPI_TRANSPORT names verbs or roce.
bool runs_on_adapter();

// How many objects of each kind ("qp", "cq", "mr" and so on) all of this host's adapters hold.
// Empty unless the test runs on one.
std::map<std::string, std::size_t> adapter_objects();

}  // namespace gasket::test
