#include "layers/armci/layer.h"

#include <GASPI_Ext.h>

#include <algorithm>
#include <cstring>

#include "layers/armci/through_mpi.h"

namespace gasket::armci {
namespace {

template <Plain T>
std::vector<T> gather_from_all(const ARMCI_Group& group, const T& own) {
  std::vector<T> all(group.size);
  through_mpi(MPI_Allgather, static_cast<const void*>(&own), sizeof(T), MPI_BYTE,
              static_cast<void*>(all.data()), sizeof(T), MPI_BYTE, group.comm);
  return all;
}

std::byte* map_segment(gaspi_segment_id_t segment, int rank) {
  gaspi_pointer_t pointer = nullptr;
  must(gaspix_segment_map(segment, rank, &pointer, GASPI_BLOCK), "map a segment");
  if (pointer == nullptr) refuse("cannot map the memory of rank {}, which is on this host", rank);
  return static_cast<std::byte*>(pointer);
}

}  // namespace

GaspiLifetime::GaspiLifetime() {
  int has_mpi = 0;
  MPI_Initialized(&has_mpi);
  if (has_mpi == 0) refuse("MPI_Init has not been called");
  gaspi_number_t running = 0;
  must(gaspi_initialized(&running), "ask GASPI");
  is_ours_ = running == 0;
  if (is_ours_) must(gaspi_proc_init(GASPI_BLOCK), "start GASPI");
}

GaspiLifetime::~GaspiLifetime() {
  if (is_ours_) gaspi_proc_term(GASPI_BLOCK);
}

Layer::Layer()
    : owners_(topology_.size()),
      lock_segment_(Segment::require(sizeof(SpinLock))),
      network_(topology_.size(), *new (lock_segment_.base()) SpinLock) {
  default_group = topology_.world();
  for (int rank = 0; rank < topology_.size(); ++rank) {
    owners_[rank].rank = rank;
    if (topology_.shares_memory_with(rank)) lock_segment_.share_with(rank);
  }
  // After this, everybody's handler is set too.
  const auto segments = gather_from_all(topology_.world(), lock_segment_.id());
  for (Owner& owner : owners_) {
    if (!topology_.shares_memory_with(owner.rank)) continue;
    owner.lock = reinterpret_cast<SpinLock*>(map_segment(segments[owner.rank], owner.rank));
  }
}

bool Layer::allocate(const ARMCI_Group& group, std::size_t size, void** blocks) {
  Block own{};
  own.size = size;
  if (const auto allocation = size > 0 ? heap_.allocate(size) : std::nullopt) {
    own.start = own.owner_start = allocation->segment->base() + allocation->offset;
    own.offset = allocation->offset;
    own.segment = allocation->segment->id();
    for (int member = 0; member < group.size; ++member) {
      allocation->segment->share_with(group.grp_to_abs[member]);
    }
  }

  std::vector<Block> all = gather_from_all(group, own);
  std::fill_n(blocks, group.size, nullptr);
  if (std::ranges::any_of(all, [](const Block& block) { return block.size > 0 && !block.start; })) {
    if (own.start != nullptr) heap_.release(own.start, size);
    return false;
  }
  for (int member = 0; member < group.size; ++member) {
    Block& block = all[member];
    if (block.size == 0) continue;
    Owner& owner = owners_[group.grp_to_abs[member]];
    if (owner.is_mapped()) block.start = map_segment(block.segment, owner.rank) + block.offset;
    owner.blocks.add(block);
    blocks[member] = block.start;
  }
  return true;
}

void Layer::release(const ARMCI_Group& group, void* own_block) {
  fence_all();
  const auto starts = gather_from_all(group, static_cast<std::byte*>(own_block));
  for (int member = 0; member < group.size; ++member) {
    if (starts[member] == nullptr) continue;
    const int rank = group.grp_to_abs[member];
    const std::size_t size = owners_[rank].blocks.remove(starts[member]);
    if (size == 0) {
      refuse("{} is not the start of an array of rank {}", static_cast<void*>(starts[member]),
             rank);
    }
    if (member == group.rank) heap_.release(starts[member], size);
  }
}

void Layer::modify(int rank, std::byte* word, const Update& update, void* old_value) {
  const Owner& target = owner(rank);
  const Block& block = target.block_with(word, update.bytes);
  auto* old = static_cast<std::byte*>(old_value);
  if (target.is_mapped()) return armci::modify(word, update, old, *target.lock);
  network_.modify(rank, block.in_owner(word), update, old);
}

void Layer::fence_all() {
  network_.fence();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// A rank that waits inside GASPI serves the others fastest. The program's own MPI messages may need
// this rank too.
void Layer::barrier() {
  while (!finished(gaspi_barrier(GASPI_GROUP_ALL, 1), "meet in a barrier")) {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, topology_.world().comm, &found, MPI_STATUS_IGNORE);
  }
}

void Layer::create_mutexes(int count) {
  if (count < 0) refuse("the count is {}", count);
  if (!mutexes_.empty()) refuse("there are mutexes already");
  mutexes_.resize(topology_.size());
  if (!allocate(topology_.world(), count * sizeof(Mutex), mutexes_.data())) {
    refuse("there is no memory for the mutexes");
  }
  std::fill_n(static_cast<Mutex*>(mutexes_[topology_.rank()]), count, Mutex{});
  barrier();
}

void Layer::destroy_mutexes() {
  if (mutexes_.empty()) refuse("there are no mutexes");
  release(topology_.world(), mutexes_[topology_.rank()]);
  mutexes_.clear();
}

// For its address only: it may be in another process.
Layer::Mutex& Layer::mutex_at(int mutex, int rank) const {
  const Directory& blocks = owner(rank).blocks;
  void* first = mutexes_.empty() ? nullptr : mutexes_[rank];
  if (mutex < 0 || !blocks.find(static_cast<std::byte*>(first), (mutex + 1UL) * sizeof(Mutex))) {
    refuse("rank {} has no mutex {}", rank, mutex);
  }
  return static_cast<Mutex*>(first)[mutex];
}

std::uint32_t Layer::fetch_add(int rank, std::uint32_t& word, int addend) {
  std::uint32_t old = 0;
  modify(rank, reinterpret_cast<std::byte*>(&word), {addend, sizeof word, false}, &old);
  return old;
}

void Layer::lock(int mutex, int rank) {
  Mutex& wanted = mutex_at(mutex, rank);
  const std::uint32_t ticket = fetch_add(rank, wanted.next, 1);
  for (std::size_t turn = 0; fetch_add(rank, wanted.served, 0) != ticket; ++turn) {
    network_.idle(turn);
  }
}

void Layer::unlock(int mutex, int rank) {
  Mutex& held = mutex_at(mutex, rank);
  fence_all();
  fetch_add(rank, held.served, 1);
}

}  // namespace gasket::armci
