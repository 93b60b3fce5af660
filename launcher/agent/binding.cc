#include "launcher/agent/binding.h"

#include <hwloc.h>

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
  checked(::hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                                   HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING),
          kAction);
  checked(::hwloc_topology_load(topology), kAction);

  const int depth = binding == Binding::numa
                        ? HWLOC_TYPE_DEPTH_NUMANODE
                        : ::hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  std::vector<CpuMask> places;
  for (hwloc_obj_t place = nullptr;
       (place = ::hwloc_get_next_obj_by_depth(topology, depth, place)) != nullptr;) {
    CpuMask mask(std::size_t(std::max(::hwloc_bitmap_nr_ulongs(place->cpuset), 0)));
    ::hwloc_bitmap_to_ulongs(place->cpuset, unsigned(mask.size()), mask.data());
    // A node of memory alone has no CPUs, or those of its neighbour.
    if (!mask.empty() && std::ranges::find(places, mask) == places.end()) places.push_back(mask);
  }
  return places;
}

}  // namespace gasket::launch
