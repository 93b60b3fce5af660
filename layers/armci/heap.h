// This rank's share of all arrays, carved from a few segments.
#pragma once

#include <GASPI.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <vector>

namespace gasket::armci {

// A segment of this rank, under the highest id that is free, as programs count theirs from 0.
class Segment {
 public:
  // Nothing if there is no memory or no id for it.
  static std::optional<Segment> allocate(std::size_t size);
  // Throws instead.
  static Segment require(std::size_t size);
  Segment(Segment&& other) noexcept;
  ~Segment();

  gaspi_segment_id_t id() const { return id_; }
  std::byte* base() const { return base_; }

  // Lets `rank` access it.
  void share_with(gaspi_rank_t rank);

 private:
  explicit Segment(gaspi_segment_id_t id);

  gaspi_segment_id_t id_;
  std::byte* base_ = nullptr;
  std::vector<bool> shared_;  // by rank
};

class Heap {
 public:
  struct Allocation {
    Segment* segment;
    std::size_t offset;
  };

  std::optional<Allocation> allocate(std::size_t size);
  void release(const std::byte* address, std::size_t size);

 private:
  struct Arena {
    bool is_unused() const { return !gaps.empty() && gaps.begin()->second == size; }

    Segment segment;
    std::size_t size;
    std::map<std::size_t, std::size_t> gaps;  // offset to size; no two touch
  };

  std::optional<Allocation> carve(std::size_t size);
  bool add_arena(std::size_t size);

  std::list<Arena> arenas_;
};

}  // namespace gasket::armci
