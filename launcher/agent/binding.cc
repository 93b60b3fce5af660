#include "launcher/agent/binding.h"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <memory>

namespace gasket::launch {

std::vector<CpuMask> binding_places(Binding binding) {
  if (binding == Binding::none) return {};
  constexpr const char* kAction = "cannot read the host's topology";
  hwloc_topology_t topology = nullptr;
  checked(::hwloc_topology_init(&topology), kAction);
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          ::hwloc_topology_destroy);
  checked(::hwloc_topology_load(topology), kAction);

  constexpr std::size_t kMaskWords = 256;
  CpuMask allowed(kMaskWords);
  checked(::sched_getaffinity(0, kMaskWords * sizeof allowed.front(),
                              reinterpret_cast<cpu_set_t*>(allowed.data())),
          "cannot read the affinity mask");

  const int depth = binding == Binding::numa
                        ? HWLOC_TYPE_DEPTH_NUMANODE
                        : ::hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  std::vector<CpuMask> places;
  for (hwloc_obj_t place = nullptr;
       (place = ::hwloc_get_next_obj_by_depth(topology, depth, place)) != nullptr;) {
    CpuMask mask = allowed;
    for (unsigned word = 0; word < mask.size(); ++word) {
      mask[word] &= ::hwloc_bitmap_to_ith_ulong(place->cpuset, word);
    }
    while (!mask.empty() && mask.back() == 0) mask.pop_back();
    // A node of memory alone has no CPUs, or those of its neighbour.
    if (!mask.empty() && !std::ranges::contains(places, mask)) places.push_back(mask);
  }
  return places;
}

}  // namespace gasket::launch
