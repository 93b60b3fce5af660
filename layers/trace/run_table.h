#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gasket::trace {

// A thread's open runs. Every recorded call clears the table, so that must cost next to nothing.
class RunTable {
 public:
  struct Run {
    std::uint8_t* counters = nullptr;
    std::uint64_t start = 0;
  };

  const Run* find(std::uint64_t key) {
    const Slot& slot = slot_for(key);
    return slot.generation == generation_ ? &slot.run : nullptr;
  }

  void insert(std::uint64_t key, Run run) {
    if (2 * ++size_ > slots_.size()) grow();
    slot_for(key) = {key, generation_, run};
  }

  void clear() {
    ++generation_;
    size_ = 0;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t generation = 0;  // free unless it is the table's
    Run run;
  };

  Slot& slot_for(std::uint64_t key) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    for (std::size_t index = ((key ^ key >> 32) * kGoldenRatio) >> 32;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.generation != generation_ || slot.key == key) return slot;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.generation == generation_) slot_for(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::uint64_t generation_ = 1;
  std::size_t size_ = 0;
};

}  // namespace gasket::trace
