// The collectives on buffers of any length, as lists of moves that depend on the placement alone.
// Members are ordered by cluster, so data crosses between hosts as seldom as it can.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/collective/plan.h"

namespace gasket {

struct Move {
  enum class Kind {
    send,     // `source` to `partner`
    receive,  // from `partner` to `target`; with a `source`, the two reduced
    copy,     // `source` to `target`
  };

  Kind kind;
  Member partner;
  const std::byte* source;
  std::byte* target;
  std::size_t size;
};

// Each member's part of a buffer: `size` bytes each in the members' order, or as listed.
struct Blocks {
  std::size_t size_of(Member member) const { return sizes != nullptr ? sizes[member] : size; }
  std::size_t offset_of(Member member) const {
    return sizes != nullptr ? offsets[member] : member * size;
  }
  std::size_t total(std::size_t members) const {
    return sizes != nullptr ? std::accumulate(sizes, sizes + members, std::size_t(0))
                            : members * size;
  }

  std::size_t size = 0;
  const std::uint64_t* sizes = nullptr;
  const std::uint64_t* offsets = nullptr;
};

// One member's moves in one collective. It keeps its memory from one collective to the next.
class Schedule {
 public:
  Schedule(const Clusters& clusters, Member self);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  // Each replaces all moves. Input and output may overlap.
  void make_broadcast(Member root, std::span<std::byte> buffer);
  void make_allgather(const std::byte* input, std::byte* output, const Blocks& blocks);
  void make_alltoall(const std::byte* input, const Blocks& input_blocks, std::byte* output,
                     const Blocks& output_blocks);
  void make_allreduce(ByteView input, std::byte* output);

  // A round's moves start in their order, after those of the round before have ended. A copy ends
  // at once. There is at most one send and one receive for each partner.
  std::size_t round_count() const { return round_starts_.size(); }
  std::span<const Move> round(std::size_t index) const;

 private:
  struct Tree;

  void clear();
  void add_round(std::initializer_list<Move> moves = {});
  void add(const Move& move);

  void add_tree_broadcast(const Tree& tree, std::span<std::byte> buffer);
  void add_chain(Member root, std::span<std::byte> buffer);
  void add_doubling_allgather(const std::byte* input, std::byte* output, const Blocks& blocks,
                              std::size_t total);
  void add_doubling_alltoall(const std::byte* input, std::byte* output, std::size_t size);
  void add_ring_allreduce(ByteView input, std::byte* output);

  std::size_t members() const { return ring_.size(); }
  Member self() const { return ring_.front(); }
  Member ahead(std::size_t distance) const { return ring_[distance]; }
  Member behind(std::size_t distance) const {
    return ring_[(2 * members() - distance) % members()];
  }

  const Clusters& clusters_;
  std::vector<Member> ring_;  // all members, cluster by cluster, from this one on
  std::vector<Move> moves_;
  std::vector<std::size_t> round_starts_;
  Bytes scratch_;
};

}  // namespace gasket
