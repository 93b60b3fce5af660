#include "layers/tagaspi/queue_groups.h"

#include <hwloc.h>

#include <memory>
#include <utility>

#include "runtime/base/error.h"

namespace gasket::tagaspi {
namespace {

// The CPUs that this process may use.
CpusByNode usable_cpus() {
  hwloc_topology_t topology = nullptr;
  checked(hwloc_topology_init(&topology), "cannot examine the CPUs");
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> left(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
  checked(hwloc_topology_load(topology), "cannot examine the CPUs");
  checked(hwloc_get_cpubind(topology, left.get(), HWLOC_CPUBIND_PROCESS), "cannot read affinity");

  CpusByNode nodes;
  hwloc_obj_t node = nullptr;
  while ((node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)) != nullptr) {
    std::vector<unsigned> cpus;
    for (int cpu = -1; (cpu = hwloc_bitmap_next(node->cpuset, cpu)) >= 0;) {
      if (hwloc_bitmap_isset(left.get(), cpu)) cpus.push_back(cpu);
      hwloc_bitmap_clr(left.get(), cpu);  // a CPU may be near several kinds of memory
    }
    if (!cpus.empty()) nodes.push_back(std::move(cpus));
  }
  return nodes;
}

}  // namespace

std::vector<unsigned> spread_over_cpus(const CpusByNode& nodes, unsigned queues) {
  std::vector<unsigned> positions{0};
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const std::size_t first = node * queues / nodes.size();
    const std::size_t share = std::max<std::size_t>((node + 1) * queues / nodes.size() - first, 1);
    std::size_t turn = 0;
    for (const unsigned cpu : nodes[node]) {
      while (positions.size() <= cpu) positions.push_back(positions.size() % queues);
      positions[cpu] = first + turn++ % share;
    }
  }
  return positions;
}

gaspi_return_t QueueGroups::create(gaspi_queue_group_id_t id, gaspi_queue_id_t begin,
                                   gaspi_number_t count, gaspi_queue_group_policy_t policy) {
  if (id >= kMax) return GASPI_ERR_INV_GROUP;
  if (count == 0 || unsigned(policy) > GASPI_QUEUE_GROUP_POLICY_CPU_RR) return GASPI_ERR_INV_NUM;
  for (gaspi_number_t i = 0, entries = 0; i < count; ++i) {
    const gaspi_return_t exists = gaspi_queue_size(begin + i, &entries);
    if (exists != GASPI_SUCCESS) return exists;
  }
  std::vector<unsigned> by_cpu;
  if (policy == GASPI_QUEUE_GROUP_POLICY_CPU_RR) by_cpu = spread_over_cpus(usable_cpus(), count);

  Group& group = groups_[id];
  const std::lock_guard lock(group.lock);
  if (group.count != 0) return GASPI_ERR_INV_GROUP;
  group.begin = begin;
  group.count = count;
  group.next = 0;
  group.by_cpu.swap(by_cpu);
  return GASPI_SUCCESS;
}

gaspi_return_t QueueGroups::remove(gaspi_queue_group_id_t id) {
  if (id >= kMax) return GASPI_ERR_INV_GROUP;
  const std::lock_guard lock(groups_[id].lock);
  return std::exchange(groups_[id].count, 0) != 0 ? GASPI_SUCCESS : GASPI_ERR_INV_GROUP;
}

gaspi_return_t QueueGroups::pick(gaspi_queue_group_id_t id, gaspi_queue_id_t& queue) {
  if (id >= kMax) return GASPI_ERR_INV_GROUP;
  Group& group = groups_[id];
  const std::lock_guard lock(group.lock);
  if (group.count == 0) return GASPI_ERR_INV_GROUP;
  if (group.by_cpu.empty()) {
    queue = group.begin + std::exchange(group.next, (group.next + 1) % group.count);
  } else {
    // OpenMP may bind a thread to a CPU that the process did not use when the group was made.
    const unsigned cpu = ::sched_getcpu();
    queue = group.begin + (cpu < group.by_cpu.size() ? group.by_cpu[cpu] : cpu % group.count);
  }
  return GASPI_SUCCESS;
}

}  // namespace gasket::tagaspi
