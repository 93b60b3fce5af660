// The armci_msg_ entry points.
#include <cmath>
#include <cstring>
#include <type_traits>

#include "layers/armci/layer.h"
#include "layers/armci/through_mpi.h"

namespace gasket::armci {
namespace {

// Calls `visit` with a value of the C type that one of ARMCI_INT... names, and MPI's name for it.
template <typename Visit>
void with_type(int type, Visit visit) {
  switch (type) {
    case ARMCI_INT:
      return visit(0, MPI_INT);
    case ARMCI_LONG:
      return visit(0L, MPI_LONG);
    case ARMCI_LONG_LONG:
      return visit(0LL, MPI_LONG_LONG);
    case ARMCI_FLOAT:
      return visit(0.0F, MPI_FLOAT);
    case ARMCI_DOUBLE:
      return visit(0.0, MPI_DOUBLE);
    default:
      refuse("{} is not an ARMCI type", type);
  }
}

// Only the start of `name` counts, because Fortran does not end its strings.
MPI_Op reduction_named(const char* name, bool is_integer) {
  const struct {
    std::string_view name;
    MPI_Op operation;
    bool needs_integers;
  } reductions[] = {{"+", MPI_SUM, false},   {"*", MPI_PROD, false},     {"min", MPI_MIN, false},
                    {"max", MPI_MAX, false}, {"absmin", MPI_MIN, false}, {"absmax", MPI_MAX, false},
                    {"&&", MPI_LAND, true},  {"||", MPI_LOR, true},      {"or", MPI_BOR, true}};
  for (const auto& reduction : reductions) {
    if (std::strncmp(name, reduction.name.data(), reduction.name.size()) == 0 &&
        (is_integer || !reduction.needs_integers)) {
      return reduction.operation;
    }
  }
  refuse("\"{:.8}\" is not a reduction of this type", name);
}

void reduce(const ARMCI_Group& group, void* values, int count, const char* operation, int type) {
  not_null(operation, "the operation");
  if (count < 0) refuse("the count is {}", count);
  with_type(type, [&]<typename T>(T, MPI_Datatype datatype) {
    MPI_Op reduction = reduction_named(operation, std::is_integral_v<T>);
    if (group.rank < 0 || count == 0) return;
    const std::span elements(static_cast<T*>(not_null(values, "the buffer")), count);
    if (std::strncmp(operation, "abs", 3) == 0) {
      for (T& element : elements) element = std::abs(element);
    }
    through_mpi(MPI_Allreduce, MPI_IN_PLACE, values, count, datatype, reduction, group.comm);
  });
}

const ARMCI_Group& whole_group(int scope, const ARMCI_Group* group) {
  if (scope != SCOPE_ALL) refuse("a group takes only SCOPE_ALL, not scope {}", scope);
  return as_member(group);
}

void reduce_in_scope(const char* call, int scope, void* values, int count, const char* operation,
                     int type) {
  with_layer(call, [&](Layer& layer) {
    reduce(layer.topology().group_of(scope), values, count, operation, type);
  });
}

void reduce_in_group(const char* call, int scope, void* values, int count, const char* operation,
                     int type, const ARMCI_Group* group) {
  guarded(call, [&] { reduce(whole_group(scope, group), values, count, operation, type); });
}

void broadcast(const Layer& layer, const ARMCI_Group& group, void* buffer, int bytes, int root) {
  const int member = group.abs_to_grp[layer.owner(root).rank];
  if (member < 0) refuse("the root, rank {}, is not in the group", root);
  through_mpi(MPI_Bcast, buffer, bytes, MPI_BYTE, member, group.comm);
}

// The member whose record wins, the lowest among equals; -1 if nobody offers one.
template <typename T>
int best_offer(const ARMCI_Group& group, const void* record, bool offers, bool wants_least) {
  struct Offer {
    T value;
    bool is_made;
  } own{};
  own.is_made = offers;
  if (offers) std::memcpy(&own.value, record, sizeof(T));
  std::vector<Offer> all(group.size);
  through_mpi(MPI_Allgather, &own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE,
              group.comm);
  int best = -1;
  for (int member = 0; member < group.size; ++member) {
    const T value = all[member].value;
    if (all[member].is_made &&
        (best < 0 || (wants_least ? value < all[best].value : value > all[best].value))) {
      best = member;
    }
  }
  return best;
}

}  // namespace
}  // namespace gasket::armci

using namespace gasket::armci;

int armci_msg_me() {
  return with_layer(__func__, [](Layer& layer) { return layer.topology().rank(); });
}

int armci_msg_nproc() {
  return with_layer(__func__, [](Layer& layer) { return layer.topology().size(); });
}

void armci_msg_abort(int code) { stop_job(gasket::text("aborted with code {}", code), code); }

void armci_msg_snd(int tag, void* buffer, int bytes, int to) {
  with_layer(__func__, [&](Layer& layer) {
    through_mpi(MPI_Send, buffer, bytes, MPI_BYTE, layer.owner(to).rank, tag,
                layer.topology().world().comm);
  });
}

void armci_msg_rcv(int tag, void* buffer, int capacity, int* bytes, int from) {
  with_layer(__func__, [&](Layer& layer) {
    MPI_Status status;
    through_mpi(MPI_Recv, buffer, capacity, MPI_BYTE, layer.owner(from).rank, tag,
                layer.topology().world().comm, &status);
    if (bytes != nullptr) MPI_Get_count(&status, MPI_BYTE, bytes);
  });
}

void armci_msg_barrier() {
  with_layer(__func__, [](Layer& layer) { layer.barrier(); });
}

void armci_msg_group_barrier(ARMCI_Group* group) {
  guarded(__func__, [&] { through_mpi(MPI_Barrier, as_member(group).comm); });
}

void armci_msg_bintree(int scope, int* root, int* up, int* left, int* right) {
  with_layer(__func__, [&](Layer& layer) {
    const ARMCI_Group& group = layer.topology().group_of(scope);
    const auto rank_at = [&](int member) {
      return group.rank >= 0 && member < group.size ? group.grp_to_abs[member] : -1;
    };
    *root = group.grp_to_abs[0];
    *up = group.rank > 0 ? rank_at((group.rank - 1) / 2) : -1;
    *left = rank_at(2 * group.rank + 1);
    *right = rank_at(2 * group.rank + 2);
  });
}

void armci_msg_bcast(void* buffer, int bytes, int root) {
  with_layer(__func__, [&](Layer& layer) {
    broadcast(layer, layer.topology().world(), buffer, bytes, root);
  });
}

void armci_msg_group_bcast_scope(int scope, void* buffer, int bytes, int root, ARMCI_Group* group) {
  with_layer(__func__, [&](Layer& layer) {
    broadcast(layer, whole_group(scope, group), buffer, bytes, root);
  });
}

void armci_msg_sel_scope(int scope, void* record, int bytes, char* operation, int type,
                         int contribute) {
  with_layer(__func__, [&](Layer& layer) {
    const bool wants_least = std::strncmp(not_null(operation, "the operation"), "min", 3) == 0;
    if (!wants_least && std::strncmp(operation, "max", 3) != 0) {
      refuse("\"{:.8}\" is neither min nor max", operation);
    }
    const ARMCI_Group& group = layer.topology().group_of(scope);
    if (group.rank < 0) return;
    with_type(type, [&]<typename T>(T, MPI_Datatype) {
      const int best = best_offer<T>(group, record, contribute != 0, wants_least);
      if (best >= 0) through_mpi(MPI_Bcast, record, bytes, MPI_BYTE, best, group.comm);
    });
  });
}

void armci_msg_gop_scope(int scope, void* values, int count, char* operation, int type) {
  reduce_in_scope(__func__, scope, values, count, operation, type);
}

void armci_msg_group_gop_scope(int scope, void* values, int count, char* operation, int type,
                               ARMCI_Group* group) {
  reduce_in_group(__func__, scope, values, count, operation, type, group);
}

void armci_msg_igop(int* values, int count, char* operation) {
  reduce_in_scope(__func__, SCOPE_ALL, values, count, operation, ARMCI_INT);
}

void armci_msg_group_igop(int* values, int count, char* operation, ARMCI_Group* group) {
  reduce_in_group(__func__, SCOPE_ALL, values, count, operation, ARMCI_INT, group);
}

void armci_msg_lgop(long* values, int count, char* operation) {
  reduce_in_scope(__func__, SCOPE_ALL, values, count, operation, ARMCI_LONG);
}

void armci_msg_group_lgop(long* values, int count, char* operation, ARMCI_Group* group) {
  reduce_in_group(__func__, SCOPE_ALL, values, count, operation, ARMCI_LONG, group);
}

void armci_msg_llgop(long long* values, int count, char* operation) {
  reduce_in_scope(__func__, SCOPE_ALL, values, count, operation, ARMCI_LONG_LONG);
}

void armci_msg_group_llgop(long long* values, int count, char* operation, ARMCI_Group* group) {
  reduce_in_group(__func__, SCOPE_ALL, values, count, operation, ARMCI_LONG_LONG, group);
}

void armci_msg_fgop(float* values, int count, char* operation) {
  reduce_in_scope(__func__, SCOPE_ALL, values, count, operation, ARMCI_FLOAT);
}

void armci_msg_group_fgop(float* values, int count, char* operation, ARMCI_Group* group) {
  reduce_in_group(__func__, SCOPE_ALL, values, count, operation, ARMCI_FLOAT, group);
}

void armci_msg_dgop(double* values, int count, char* operation) {
  reduce_in_scope(__func__, SCOPE_ALL, values, count, operation, ARMCI_DOUBLE);
}

void armci_msg_group_dgop(double* values, int count, char* operation, ARMCI_Group* group) {
  reduce_in_group(__func__, SCOPE_ALL, values, count, operation, ARMCI_DOUBLE, group);
}
