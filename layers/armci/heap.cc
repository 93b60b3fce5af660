#include "layers/armci/heap.h"

#include <algorithm>
#include <utility>

#include "layers/armci/failure.h"
#include "runtime/base/bytes.h"
#include "runtime/base/spin_lock.h"

namespace gasket::armci {
namespace {

constexpr std::size_t kSmallestArena = 16 << 20;

// No two arrays share a cache line.
std::size_t padded_block(std::size_t size) { return round_up(size, kCacheSeparation); }

std::optional<gaspi_segment_id_t> highest_free_id() {
  gaspi_number_t limit = 0;
  gaspi_number_t count = 0;
  must(gaspi_segment_max(&limit), "count the segments");
  must(gaspi_segment_num(&count), "count the segments");
  std::vector<gaspi_segment_id_t> used(count);
  if (count > 0) must(gaspi_segment_list(count, used.data()), "list the segments");
  for (gaspi_number_t id = limit; id-- > 0;) {
    if (!std::ranges::contains(used, id)) return gaspi_segment_id_t(id);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Segment> Segment::allocate(std::size_t size) {
  const std::optional<gaspi_segment_id_t> id = highest_free_id();
  if (!id || gaspi_segment_alloc(*id, size, GASPI_MEM_UNINITIALIZED) != GASPI_SUCCESS) {
    return std::nullopt;
  }
  return Segment(*id);
}

Segment Segment::require(std::size_t size) {
  std::optional<Segment> segment = allocate(size);
  if (!segment) refuse("cannot allocate a segment of {} bytes", size);
  return std::move(*segment);
}

Segment::Segment(gaspi_segment_id_t id) : id_(id) {
  gaspi_pointer_t pointer = nullptr;
  must(gaspi_segment_ptr(id, &pointer), "find a segment");
  base_ = static_cast<std::byte*>(pointer);
}

Segment::Segment(Segment&& other) noexcept
    : id_(other.id_),
      base_(std::exchange(other.base_, nullptr)),
      shared_(std::move(other.shared_)) {}

Segment::~Segment() {
  if (base_ != nullptr) gaspi_segment_delete(id_);
}

void Segment::share_with(gaspi_rank_t rank) {
  if (rank >= shared_.size()) shared_.resize(rank + 1);
  if (shared_[rank]) return;
  must(gaspi_segment_register(id_, rank, GASPI_BLOCK), "register a segment");
  shared_[rank] = true;
}

std::optional<Heap::Allocation> Heap::allocate(std::size_t size) {
  size = padded_block(size);
  if (const auto allocation = carve(size)) return allocation;

  // Empty arenas have proved too small. Growing by half keeps the segments few.
  arenas_.remove_if([](const Arena& arena) { return arena.is_unused(); });
  std::size_t total = 0;
  for (const Arena& arena : arenas_) total += arena.size;
  const std::size_t generous = std::max({size, kSmallestArena, padded_block(total / 2)});
  if (!add_arena(generous) && (generous == size || !add_arena(size))) return std::nullopt;
  return carve(size);
}

std::optional<Heap::Allocation> Heap::carve(std::size_t size) {
  for (Arena& arena : arenas_) {
    const auto gap =
        std::ranges::find_if(arena.gaps, [&](const auto& entry) { return entry.second >= size; });
    if (gap == arena.gaps.end()) continue;
    const auto [offset, room] = *gap;
    arena.gaps.erase(gap);
    if (room > size) arena.gaps.emplace(offset + size, room - size);
    return Allocation{&arena.segment, offset};
  }
  return std::nullopt;
}

bool Heap::add_arena(std::size_t size) {
  std::optional<Segment> segment = Segment::allocate(size);
  if (segment) arenas_.push_back({std::move(*segment), size, {{0, size}}});
  return segment.has_value();
}

void Heap::release(const std::byte* address, std::size_t size) {
  Arena& arena = *std::ranges::find_if(arenas_, [&](const Arena& candidate) {
    return std::uintptr_t(address) - std::uintptr_t(candidate.segment.base()) < candidate.size;
  });
  const auto absorb_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == arena.gaps.end() || gap->first + gap->second != next->first) return;
    gap->second += next->second;
    arena.gaps.erase(next);
  };
  const auto gap = arena.gaps.emplace(address - arena.segment.base(), padded_block(size)).first;
  absorb_next(gap);
  if (gap != arena.gaps.begin()) absorb_next(std::prev(gap));
}

}  // namespace gasket::armci
