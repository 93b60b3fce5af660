#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "TAGASPI.h"
#include "runtime/base/spin_lock.h"

namespace gasket::tagaspi {

// The CPU numbers of each NUMA node.
using CpusByNode = std::vector<std::vector<unsigned>>;

// Gives each CPU up to the highest one of `queues` positions. Nodes share one only if they must.
std::vector<unsigned> spread_over_cpus(const CpusByNode& nodes, unsigned queues);

class QueueGroups {
 public:
  static constexpr gaspi_number_t kMax = 16;

  gaspi_return_t create(gaspi_queue_group_id_t id, gaspi_queue_id_t begin, gaspi_number_t count,
                        gaspi_queue_group_policy_t policy);
  gaspi_return_t remove(gaspi_queue_group_id_t id);
  gaspi_return_t pick(gaspi_queue_group_id_t id, gaspi_queue_id_t& queue);

 private:
  struct alignas(kCacheSeparation) Group {
    SpinLock lock;
    unsigned begin = 0;
    unsigned count = 0;  // 0: the id is free
    unsigned next = 0;
    std::vector<unsigned> by_cpu;  // empty: in turn
  };

  std::array<Group, kMax> groups_;
};

}  // namespace gasket::tagaspi
