// The collectives on buffers of any length, as lists of moves: pure functions of the placement.
// Members are ordered by cluster, so data crosses between hosts as seldom as it can.
#pragma once

#include <cstddef>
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

// A round's moves run together, and after those of the round before. It has at most one send and
// one receive for each partner.
struct Schedule {
  std::vector<std::vector<Move>> rounds;
  Bytes scratch;
};

// Each member's part of a buffer: `size` bytes each in the members' order, or as listed.
struct Blocks {
  std::size_t size_of(Member member) const { return sizes != nullptr ? sizes[member] : size; }
  std::size_t offset_of(Member member) const {
    return sizes != nullptr ? offsets[member] : member * size;
  }

  std::size_t size = 0;
  const std::uint64_t* sizes = nullptr;
  const std::uint64_t* offsets = nullptr;
};

Schedule broadcast_schedule(const Clusters& clusters, Member self, Member root,
                            std::span<std::byte> buffer);
Schedule allgather_schedule(const Clusters& clusters, Member self, const std::byte* input,
                            std::byte* output, const Blocks& blocks);
Schedule alltoall_schedule(const Clusters& clusters, Member self, const std::byte* input,
                           const Blocks& input_blocks, std::byte* output,
                           const Blocks& output_blocks);
Schedule allreduce_schedule(const Clusters& clusters, Member self, ByteView input,
                            std::byte* output);

}  // namespace gasket
