// All that exists between ARMCI_Init and ARMCI_Finalize.
#pragma once

#include <vector>

#include "layers/armci/directory.h"
#include "layers/armci/failure.h"
#include "layers/armci/group.h"
#include "layers/armci/heap.h"
#include "layers/armci/network.h"

namespace gasket::armci {

// Starts and ends GASPI, unless the program does.
class GaspiLifetime {
 public:
  GaspiLifetime();
  GaspiLifetime(const GaspiLifetime&) = delete;
  GaspiLifetime& operator=(const GaspiLifetime&) = delete;
  ~GaspiLifetime();

 private:
  bool is_ours_;
};

class Layer {
 public:
  // The rank at the far end of a transfer.
  struct Owner {
    // Throws unless one block holds all these bytes.
    const Block& block_with(const std::byte* address, std::size_t size) const {
      const Block* block = blocks.find(address, size);
      if (block == nullptr) {
        refuse("the {} bytes at {} are not inside one array of rank {}", size,
               static_cast<const void*>(address), rank);
      }
      return *block;
    }
    bool is_mapped() const { return lock != nullptr; }

    int rank = 0;
    SpinLock* lock = nullptr;
    Directory blocks;
  };

  // Collective.
  Layer();

  const Topology& topology() const { return topology_; }
  Network& network() { return network_; }

  const Owner& owner(int rank) const {
    if (std::size_t(rank) >= owners_.size()) {
      refuse("there is no rank {} in this job of {}", rank, owners_.size());
    }
    return owners_[rank];
  }

  // Collective. Returns false, on all, if a member lacks the memory.
  bool allocate(const ARMCI_Group& group, std::size_t size, void** blocks);
  void release(const ARMCI_Group& group, void* own_block);

  void modify(int rank, std::byte* word, const Update& update, void* old_value);
  void fence_all();
  void barrier();

  void create_mutexes(int count);
  void destroy_mutexes();
  void lock(int mutex, int rank);
  void unlock(int mutex, int rank);

  ARMCI_Group default_group{};

 private:
  // A ticket lock.
  struct Mutex {
    std::uint32_t next;
    std::uint32_t served;
  };

  Mutex& mutex_at(int mutex, int rank) const;
  std::uint32_t fetch_add(int rank, std::uint32_t& word, int addend);

  GaspiLifetime gaspi_;
  Topology topology_;
  Heap heap_;
  std::vector<Owner> owners_;
  Segment lock_segment_;
  Network network_;
  std::vector<void*> mutexes_;  // each rank's
};

// Null outside ARMCI_Init and ARMCI_Finalize.
inline Layer* active_layer = nullptr;

// Runs the body of the entry point `call` on the layer.
template <typename Body>
auto with_layer(const char* call, Body body) {
  return guarded(call, [&] {
    if (active_layer == nullptr) refuse("ARMCI_Init has not been called");
    return body(*active_layer);
  });
}

}  // namespace gasket::armci
