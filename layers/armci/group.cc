#include "layers/armci/group.h"

#include <GASPIX.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "layers/armci/failure.h"
#include "layers/armci/through_mpi.h"

namespace gasket::armci {
namespace {

std::vector<int> ranks_from(int first, int count) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), first);
  return ranks;
}

gaspi_number_t host_of(int rank) {
  gaspi_number_t host = 0;
  must(gaspix_proc_host(rank, &host, nullptr), "find a rank's host");
  return host;
}

}  // namespace

ARMCI_Group create_group(const ARMCI_Group& parent, std::span<const int> members, int world_size) {
  const int size = int(members.size());
  auto to_world = std::make_unique<int[]>(size);
  auto from_world = std::make_unique<int[]>(world_size);
  std::fill_n(from_world.get(), world_size, -1);
  int rank = -1;
  for (int index = 0; index < size; ++index) {
    const int member = members[index];
    if (member < 0 || member >= parent.size) {
      refuse("member {} is not a rank of the parent group of {}", member, parent.size);
    }
    to_world[index] = parent.grp_to_abs[member];
    if (from_world[to_world[index]] >= 0) refuse("member {} is listed twice", member);
    from_world[to_world[index]] = index;
    if (member == parent.rank) rank = index;
  }

  MPI_Comm comm = MPI_COMM_NULL;
  if (rank >= 0) {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group chosen = MPI_GROUP_NULL;
    MPI_Comm_group(parent.comm, &all);
    MPI_Group_incl(all, size, members.data(), &chosen);
    through_mpi(MPI_Comm_create_group, parent.comm, chosen, 0, &comm);
    MPI_Group_free(&chosen);
    MPI_Group_free(&all);
  }
  return {comm, MPI_COMM_NULL, to_world.release(), from_world.release(), rank, size};
}

void free_group(ARMCI_Group& group) {
  if (group.comm != MPI_COMM_NULL) MPI_Comm_free(&group.comm);
  delete[] group.grp_to_abs;
  delete[] group.abs_to_grp;
  group = {MPI_COMM_NULL, MPI_COMM_NULL, nullptr, nullptr, -1, 0};
}

const ARMCI_Group& as_member(const ARMCI_Group* group) {
  if (not_null(group, "the group")->rank < 0) refuse("this rank is not in the group");
  return *group;
}

Topology::Topology() {
  ARMCI_Group program{};
  through_mpi(MPI_Comm_dup, MPI_COMM_WORLD, &program.comm);
  MPI_Comm_rank(program.comm, &program.rank);
  MPI_Comm_size(program.comm, &program.size);
  std::vector<int> everybody = ranks_from(0, program.size);
  program.grp_to_abs = everybody.data();
  world_ = create_group(program, everybody, program.size);
  MPI_Comm_free(&program.comm);

  gaspi_rank_t gaspi_rank = 0;
  gaspi_rank_t gaspi_size = 0;
  must(gaspi_proc_rank(&gaspi_rank), "learn this rank");
  must(gaspi_proc_num(&gaspi_size), "count the ranks");
  if (gaspi_rank != rank() || gaspi_size != size()) {
    refuse("this is rank {} of {} to MPI, but {} of {} to GASPI; start the job with mpirun", rank(),
           size(), gaspi_rank, gaspi_size);
  }

  const char* transports = nullptr;
  must(gaspix_transport_name(&transports), "learn the transport");
  uses_shm_ = std::ranges::contains(split(transports, ','), "shm");
  for (const int peer : everybody) {
    if (peer == 0 || !uses_shm_ || host_of(peer) != host_of(peer - 1)) {
      domain_starts_.push_back(peer);
    }
    domains_.push_back(int(domain_starts_.size()) - 1);
  }
  masters_ = create_group(world_, domain_starts_, size());
  domain_starts_.push_back(size());
  const int own = domain_of(rank());
  node_ = create_group(world_, ranks_from(domain_start(own), domain_size(own)), size());
}

Topology::~Topology() {
  for (ARMCI_Group* group : {&node_, &masters_, &world_}) free_group(*group);
}

const ARMCI_Group& Topology::group_of(int scope) const {
  if (scope == SCOPE_ALL) return world_;
  if (scope == SCOPE_NODE) return node_;
  if (scope == SCOPE_MASTERS) return masters_;
  refuse("{} is not a scope", scope);
}

bool Topology::shares_memory_with(int peer) const {
  return peer == rank() || (uses_shm_ && host_of(peer) == host_of(rank()));
}

}  // namespace gasket::armci
