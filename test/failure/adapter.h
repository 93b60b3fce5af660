// The kernel's view of the RDMA adapter that a test runs on.
#pragma once

#include <string>
#include <vector>

namespace gasket::test {

// Whether GASPI_TRANSPORT names verbs or roce.
bool runs_on_adapter();

// "qp 17", "cq 3", "mr 5" and "cm_id 2" for each object that a process holds, or that `owner` does.
// None unless the test runs on an adapter.
std::vector<std::string> adapter_resources(int owner = 0);

}  // namespace gasket::test
