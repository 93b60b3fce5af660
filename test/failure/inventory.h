#pragma once

#include <set>
#include <string>

#include "test/cluster/cluster.h"

namespace gasket::test {

// All that a job could leave behind: processes, files in /dev/shm and /tmp, sockets, and what it
// has made on an RDMA adapter. Nothing else may be making any, which `apart` sees to.
class Inventory {
 public:
  // With that of the cluster's hosts, unless it is null.
  explicit Inventory(const Cluster* cluster = nullptr) : cluster_(cluster), items_(list()) {}

  // What has been added since, and is still there after a wait of up to `patience`.
  std::string leftovers(std::chrono::seconds patience = std::chrono::seconds(60)) const;

 private:
  std::set<std::string> list() const;

  const Cluster* cluster_;
  std::set<std::string> items_;
};

}  // namespace gasket::test
