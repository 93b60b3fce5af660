// The entry points for starting and ending, memory, synchronisation, groups and locality.
#include <cstdlib>
#include <utility>

#include "layers/armci/layer.h"

namespace gasket::armci {
namespace {

int nested_inits = 0;

int initialise(const char* call) {
  guarded(call, [] {
    if (nested_inits++ == 0) active_layer = new Layer;
  });
  return 0;
}

int allocate_in(Layer& layer, const ARMCI_Group* group, void** blocks, armci_size_t bytes) {
  if (bytes < 0) refuse("the size is {}", bytes);
  return layer.allocate(as_member(group), bytes, not_null(blocks, "the array of blocks")) ? 0 : 1;
}

int allocate_in_world(const char* call, void** blocks, armci_size_t bytes) {
  return with_layer(call, [&](Layer& layer) {
    return allocate_in(layer, &layer.topology().world(), blocks, bytes);
  });
}

int release_in_world(const char* call, void* own_block) {
  with_layer(call, [&](Layer& layer) { layer.release(layer.topology().world(), own_block); });
  return 0;
}

void create_child(Layer& layer, int size, const int* members, ARMCI_Group* group,
                  const ARMCI_Group* parent) {
  if (size < 1) refuse("the size is {}", size);
  *not_null(group, "the group") = create_group(
      *not_null(parent, "the parent"),
      {not_null(members, "the list of members"), std::size_t(size)}, layer.topology().size());
}

int checked_domain(const Topology& topology, int id) {
  if (id >= topology.domain_count()) refuse("there is no domain {}", id);
  return id < 0 ? topology.domain_of(topology.rank()) : id;
}

int is_in_own_domain(const char* call, int proc) {
  return with_layer(call, [&](Layer& layer) {
    const Topology& topology = layer.topology();
    return int(topology.domain_of(layer.owner(proc).rank) == topology.domain_of(topology.rank()));
  });
}

}  // namespace
}  // namespace gasket::armci

using namespace gasket::armci;

int ARMCI_Init() { return initialise(__func__); }
int ARMCI_Init_args(int*, char***) { return initialise(__func__); }
int ARMCI_Initialized() { return int(active_layer != nullptr); }

int ARMCI_Finalize() {
  if (active_layer == nullptr || --nested_inits > 0) return 0;
  with_layer(__func__, [](Layer& layer) {
    layer.fence_all();
    layer.barrier();
  });
  delete std::exchange(active_layer, nullptr);
  return 0;
}

void ARMCI_Cleanup() {}

void ARMCI_Error(const char* message, int code) {
  stop_job(gasket::text("{} ({})", message != nullptr ? message : "error", code), code);
}

int ARMCI_Malloc(void** blocks, armci_size_t bytes) {
  return allocate_in_world(__func__, blocks, bytes);
}

int ARMCI_Malloc_memdev(void** blocks, armci_size_t bytes, const char*) {
  return allocate_in_world(__func__, blocks, bytes);
}

int ARMCI_Malloc_group(void** blocks, armci_size_t bytes, ARMCI_Group* group) {
  return with_layer(__func__,
                    [&](Layer& layer) { return allocate_in(layer, group, blocks, bytes); });
}

int ARMCI_Malloc_group_memdev(void** blocks, armci_size_t bytes, ARMCI_Group* group, const char*) {
  return with_layer(__func__,
                    [&](Layer& layer) { return allocate_in(layer, group, blocks, bytes); });
}

int ARMCI_Free(void* own_block) { return release_in_world(__func__, own_block); }
int ARMCI_Free_memdev(void* own_block) { return release_in_world(__func__, own_block); }

int ARMCI_Free_group(void* own_block, ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) { layer.release(as_member(group), own_block); });
  return 0;
}

void* ARMCI_Malloc_local(armci_size_t bytes) { return bytes > 0 ? std::malloc(bytes) : nullptr; }

int ARMCI_Free_local(void* pointer) {
  std::free(pointer);
  return 0;
}

// To Global Arrays this means that arrays come from ARMCI_Malloc.
int ARMCI_Uses_shm() { return 1; }
int ARMCI_Uses_shm_grp(ARMCI_Group*) { return 1; }
void ARMCI_Set_shm_limit(unsigned long) {}

void ARMCI_Fence(int proc) {
  with_layer(__func__, [&](Layer& layer) { layer.network().fence(layer.owner(proc).rank); });
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void ARMCI_AllFence() {
  with_layer(__func__, [](Layer& layer) { layer.fence_all(); });
}

void ARMCI_Barrier() {
  with_layer(__func__, [](Layer& layer) {
    layer.fence_all();
    layer.barrier();
  });
}

int ARMCI_Create_mutexes(int count) {
  with_layer(__func__, [&](Layer& layer) { layer.create_mutexes(count); });
  return 0;
}

int ARMCI_Destroy_mutexes() {
  with_layer(__func__, [](Layer& layer) { layer.destroy_mutexes(); });
  return 0;
}

void ARMCI_Lock(int mutex, int proc) {
  with_layer(__func__, [&](Layer& layer) { layer.lock(mutex, proc); });
}

void ARMCI_Unlock(int mutex, int proc) {
  with_layer(__func__, [&](Layer& layer) { layer.unlock(mutex, proc); });
}

void ARMCI_Group_create(int size, int* members, ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) {
    create_child(layer, size, members, group, &layer.default_group);
  });
}

void ARMCI_Group_create_child(int size, int* members, ARMCI_Group* group, ARMCI_Group* parent) {
  with_layer(__func__, [&](Layer& layer) { create_child(layer, size, members, group, parent); });
}

void ARMCI_Group_free(ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) {
    const ARMCI_Group& world = layer.topology().world();
    const int* members = not_null(group, "the group")->grp_to_abs;
    if (members == world.grp_to_abs) refuse("the world group cannot be freed");
    if (members == layer.default_group.grp_to_abs) layer.default_group = world;
    free_group(*group);
  });
}

int ARMCI_Group_rank(ARMCI_Group* group, int* rank) {
  guarded(__func__, [&] { *not_null(rank, "the result") = not_null(group, "the group")->rank; });
  return *rank < 0 ? MPI_ERR_GROUP : 0;
}

void ARMCI_Group_size(ARMCI_Group* group, int* size) {
  guarded(__func__, [&] { *not_null(size, "the result") = not_null(group, "the group")->size; });
}

void ARMCI_Group_set_default(ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) { layer.default_group = *not_null(group, "the group"); });
}

void ARMCI_Group_get_default(ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) { *not_null(group, "the group") = layer.default_group; });
}

void ARMCI_Group_get_world(ARMCI_Group* group) {
  with_layer(__func__,
             [&](Layer& layer) { *not_null(group, "the group") = layer.topology().world(); });
}

int ARMCI_Absolute_id(ARMCI_Group* group, int group_rank) {
  return guarded(__func__, [&] {
    if (group_rank < 0 || group_rank >= not_null(group, "the group")->size) {
      refuse("the group has no rank {}", group_rank);
    }
    return group->grp_to_abs[group_rank];
  });
}

int armci_domain_count(armci_domain_t) {
  return with_layer(__func__, [](Layer& layer) { return layer.topology().domain_count(); });
}

int armci_domain_id(armci_domain_t, int proc) {
  return with_layer(
      __func__, [&](Layer& layer) { return layer.topology().domain_of(layer.owner(proc).rank); });
}

int armci_domain_my_id(armci_domain_t) {
  return with_layer(__func__, [](Layer& layer) { return checked_domain(layer.topology(), -1); });
}

int armci_domain_same_id(armci_domain_t, int proc) { return is_in_own_domain(__func__, proc); }
int ARMCI_Same_node(int proc) { return is_in_own_domain(__func__, proc); }

int armci_domain_nprocs(armci_domain_t, int id) {
  return with_layer(__func__, [&](Layer& layer) {
    return layer.topology().domain_size(checked_domain(layer.topology(), id));
  });
}

int armci_domain_glob_proc_id(armci_domain_t, int id, int index) {
  return with_layer(__func__, [&](Layer& layer) {
    const Topology& topology = layer.topology();
    const int domain = checked_domain(topology, id);
    if (index < 0 || index >= topology.domain_size(domain)) {
      refuse("domain {} has no rank {}", domain, index);
    }
    return topology.domain_start(domain) + index;
  });
}
