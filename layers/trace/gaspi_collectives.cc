// Replacements for the calls that all members of a group make. Each record says which of the
// group's calls it is, so that it can be matched with the other members' even after a pause.
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "layers/trace/gaspi_call.h"
#include "runtime/base/spin_lock.h"

using gasket::trace::Field;
using gasket::trace::GaspiCall;
using gasket::trace::sum_of;

namespace {

constexpr std::size_t kGroupIds = 256;

// A committed group. Its local id may differ between its members; `identity` does not.
struct Team {
  std::uint64_t identity = 0;
  gaspi_number_t members = 0;
  gaspi_number_t own_position = 0;
};

constinit std::array<Team, kGroupIds> teams;

// Groups with equal members match in the order of their commits.
std::uint64_t next_identity(const std::vector<gaspi_rank_t>& ranks) {
  constexpr std::uint64_t kFnvPrime = 0x100000001b3;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const gaspi_rank_t rank : ranks) hash = (hash ^ rank) * kFnvPrime;
  static std::mutex mutex;
  static auto& commits = *new std::map<std::uint64_t, std::uint64_t>();  // outlives exit handlers
  const std::lock_guard lock(mutex);
  return (hash ^ ++commits[hash]) * kFnvPrime;
}

void learn_team(gaspi_group_t group) noexcept {
  gaspi_rank_t self = 0;
  gaspi_number_t members = 0;
  GASKET_TWIN(gaspi_proc_rank)(&self);
  GASKET_TWIN(gaspi_group_size)(group, &members);
  std::vector<gaspi_rank_t> ranks(members);
  GASKET_TWIN(gaspi_group_ranks)(group, ranks.data());
  const auto position = std::find(ranks.begin(), ranks.end(), self) - ranks.begin();
  teams[group] = {next_identity(ranks), members, gaspi_number_t(position)};
}

void learn_job() {
  gaspi_rank_t self = 0;
  gaspi_rank_t ranks = 0;
  GASKET_TWIN(gaspi_proc_rank)(&self);
  GASKET_TWIN(gaspi_proc_num)(&ranks);
  gasket::trace::set_rank(self, ranks);
  teams = {};
  teams[GASPI_GROUP_ALL] = {0, ranks, self};
}

// Follows the calls of one name. Threads that make them on one group take turns in the library.
class Series {
 public:
  gaspi_return_t record(GaspiCall& call, gaspi_group_t group, gaspi_size_t bytes) {
    const Team& team = teams[group];
    const Place place = advance(call, group);
    return call.record({{Field::group, group},
                        {Field::bytes, bytes},
                        {Field::team, team.identity},
                        {Field::members, team.members},
                        {Field::sequence, place.sequence},
                        {Field::earlier, place.earlier}});
  }

 private:
  struct Place {
    std::uint64_t sequence = 0;
    std::uint64_t earlier = 0;
  };

  struct Progress {
    gasket::SpinLock lock;
    std::uint64_t team = 0;
    std::uint64_t finished = 0;
    std::uint64_t first_attempt = 0;  // 0 unless a call has timed out
  };

  Place advance(const GaspiCall& call, gaspi_group_t group) {
    if (call.result() == GASPI_ERR_ACTIVE_COLL) return {};  // the progress is another thread's
    Progress& progress = progress_[group];
    const std::lock_guard lock(progress.lock);
    if (progress.first_attempt == 0 || call.start() < progress.first_attempt)
      progress.first_attempt = call.start();
    if (call.result() == GASPI_TIMEOUT) return {};
    const std::uint64_t earlier = call.start() - std::exchange(progress.first_attempt, 0);
    if (!call.succeeded()) return {};
    const std::uint64_t team = teams[group].identity;
    if (std::exchange(progress.team, team) != team) progress.finished = 0;
    return {progress.finished++, earlier};
  }

  std::array<Progress, kGroupIds> progress_;
};

gaspi_size_t size_of(gaspi_datatype_t type) {
  return type == GASPI_TYPE_INT || type == GASPI_TYPE_UINT || type == GASPI_TYPE_FLOAT ? 4 : 8;
}

}  // namespace

#define GASKET_FORWARD_COLLECTIVE(...) \
  static constinit Series series;      \
  GASKET_FORWARD(__VA_ARGS__)

gaspi_return_t gaspi_proc_init(gaspi_timeout_t timeout) {
  // Without a topology, GPI-2 lets a rank leave before all have entered.
  gaspi_config_t config{};
  GASKET_TWIN(gaspi_config_get)(&config);
  const bool is_barrier = config.build_infrastructure != GASPI_TOPOLOGY_NONE;

  using gasket::trace::Role;
  static constinit Series series;
  static gasket::trace::Site site{"gaspi_proc_init", is_barrier ? Role::barrier : Role::collective};
  GaspiCall call(site, GASKET_TWIN(gaspi_proc_init), timeout);
  if (call.succeeded()) learn_job();
  return series.record(call, GASPI_GROUP_ALL, 0);
}

gaspi_return_t gaspi_group_commit(gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspi_group_commit, collective, group, timeout);
  if (call.succeeded() && teams[group].members == 0) learn_team(group);
  return series.record(call, group, 0);
}

gaspi_return_t gaspi_group_delete(gaspi_group_t group) {
  // Beforehand, because another thread may be given the id as soon as it is free.
  const Team team = group == GASPI_GROUP_ALL ? teams[group] : std::exchange(teams[group], {});
  GASKET_FORWARD(gaspi_group_delete, other, group);
  if (!call.succeeded()) teams[group] = team;
  return call.record({{Field::group, group}});
}

gaspi_return_t gaspi_segment_create(gaspi_segment_id_t segment, gaspi_size_t size,
                                    gaspi_group_t group, gaspi_timeout_t timeout,
                                    gaspi_alloc_t policy) {
  GASKET_FORWARD_COLLECTIVE(gaspi_segment_create, barrier, segment, size, group, timeout, policy);
  return series.record(call, group, 0);
}

gaspi_return_t gaspi_segment_use(gaspi_segment_id_t segment, gaspi_pointer_t pointer,
                                 gaspi_size_t size, gaspi_group_t group, gaspi_timeout_t timeout,
                                 gaspi_memory_description_t description) {
  GASKET_FORWARD_COLLECTIVE(gaspi_segment_use, barrier, segment, pointer, size, group, timeout,
                            description);
  return series.record(call, group, 0);
}

gaspi_return_t gaspi_barrier(gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspi_barrier, barrier, group, timeout);
  return series.record(call, group, 0);
}

gaspi_return_t gaspi_allreduce(gaspi_pointer_t send, gaspi_pointer_t receive, gaspi_number_t count,
                               gaspi_operation_t operation, gaspi_datatype_t type,
                               gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspi_allreduce, barrier, send, receive, count, operation, type, group,
                            timeout);
  return series.record(call, group, count * size_of(type));
}

gaspi_return_t gaspi_allreduce_user(gaspi_pointer_t send, gaspi_pointer_t receive,
                                    gaspi_number_t count, gaspi_size_t element_size,
                                    gaspi_reduce_operation_t operation, gaspi_reduce_state_t state,
                                    gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspi_allreduce_user, barrier, send, receive, count, element_size,
                            operation, state, group, timeout);
  return series.record(call, group, count * element_size);
}

gaspi_return_t gaspix_allreduce(const void* send, void* receive, gaspi_size_t count,
                                gaspi_operation_t operation, gaspi_datatype_t type,
                                gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_allreduce, collective, send, receive, count, operation, type,
                            group, timeout);
  return series.record(call, group, count * size_of(type));
}

// Its members wait for the root, not for whoever comes last.
gaspi_return_t gaspix_broadcast(void* buffer, gaspi_size_t size, gaspi_rank_t root,
                                gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD(gaspix_broadcast, collective, buffer, size, root, group, timeout);
  return call.record({{Field::group, group}, {Field::bytes, size}, {Field::peer, root}});
}

gaspi_return_t gaspix_allgather(const void* send, void* receive, gaspi_size_t size,
                                gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_allgather, collective, send, receive, size, group, timeout);
  return series.record(call, group, size);
}

gaspi_return_t gaspix_allgatherv(const void* send, void* receive, const gaspi_size_t* sizes,
                                 const gaspi_offset_t* offsets, gaspi_group_t group,
                                 gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_allgatherv, collective, send, receive, sizes, offsets, group,
                            timeout);
  return series.record(call, group, call.succeeded() ? sizes[teams[group].own_position] : 0);
}

gaspi_return_t gaspix_alltoall(const void* send, void* receive, gaspi_size_t size,
                               gaspi_group_t group, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_alltoall, collective, send, receive, size, group, timeout);
  return series.record(call, group, size * teams[group].members);
}

gaspi_return_t gaspix_alltoallv(const void* send, const gaspi_size_t* send_sizes,
                                const gaspi_offset_t* send_offsets, void* receive,
                                const gaspi_size_t* receive_sizes,
                                const gaspi_offset_t* receive_offsets, gaspi_group_t group,
                                gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_alltoallv, collective, send, send_sizes, send_offsets, receive,
                            receive_sizes, receive_offsets, group, timeout);
  return series.record(call, group, sum_of(call, send_sizes, teams[group].members));
}

gaspi_return_t gaspix_cart_create(gaspi_group_t group, gaspi_number_t dimensions, const int* sizes,
                                  const int* periodic, const gaspix_stencil_t* stencil,
                                  gaspix_cart_t* cart, gaspi_timeout_t timeout) {
  GASKET_FORWARD_COLLECTIVE(gaspix_cart_create, collective, group, dimensions, sizes, periodic,
                            stencil, cart, timeout);
  return series.record(call, group, 0);
}
