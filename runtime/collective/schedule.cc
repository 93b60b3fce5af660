#include "runtime/collective/schedule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <optional>
#include <utility>

namespace gasket {
namespace {

// Long buffers go in pieces that stay in the cache between arriving and being passed on.
constexpr std::size_t kPiece = std::size_t(256) << 10;

// From this much for each member, a ring's many steps cost less than a tree's many bytes.
constexpr std::size_t kRingBytesPerMember = 1024;
constexpr std::size_t kChainBytesPerMember = std::size_t(128) << 10;

// Up to this much in all, an allgather's time is in its steps, however few members share it.
constexpr std::size_t kShortAllgather = std::size_t(64) << 10;

// An alltoall passes blocks through other members if that spares enough messages.
constexpr std::size_t kLargestForwardedBlock = 256;
constexpr std::size_t kFewestForwardingMembers = 8;

constexpr std::size_t kPartnersPerRound = 8;

Move send(Member to, const std::byte* source, std::size_t size) {
  return {Move::Kind::send, to, source, nullptr, size};
}
Move receive(Member from, std::byte* target, std::size_t size, const std::byte* operand = nullptr) {
  return {Move::Kind::receive, from, operand, target, size};
}
Move copy_locally(const std::byte* source, std::byte* target, std::size_t size) {
  return {Move::Kind::copy, 0, source, target, size};
}

// From the first byte of any block to the last.
ByteView extent_of(const std::byte* buffer, const Blocks& blocks, std::size_t members) {
  if (blocks.sizes == nullptr) return {buffer, blocks.total(members)};
  std::size_t begin = SIZE_MAX;
  std::size_t end = 0;
  for (Member member = 0; member < members; ++member) {
    if (blocks.size_of(member) == 0) continue;
    begin = std::min(begin, blocks.offset_of(member));
    end = std::max(end, blocks.offset_of(member) + blocks.size_of(member));
  }
  return begin < end ? ByteView(buffer + begin, buffer + end) : ByteView();
}

bool overlap(ByteView one, ByteView other) {
  return std::less()(one.data(), other.data() + other.size()) &&
         std::less()(other.data(), one.data() + one.size());
}

struct Place {
  std::size_t cluster;
  std::size_t position;
};

Place place_of(const Clusters& clusters, Member member) {
  for (std::size_t index = 0;; ++index) {
    const auto found = std::ranges::lower_bound(clusters[index], member);
    if (found != clusters[index].end() && *found == member) {
      return {index, std::size_t(found - clusters[index].begin())};
    }
  }
}

}  // namespace

// A member's place in a binomial tree over the clusters, continued by one inside each.
struct Schedule::Tree {
  Tree(const Clusters& clusters, Member self, Member root) {
    const Place own = place_of(clusters, self);
    const Place top = place_of(clusters, root);
    const auto leader_position = [&](std::size_t cluster) {
      return cluster == top.cluster ? top.position : 0;
    };
    if (own.position == leader_position(own.cluster)) {
      add_level(clusters.size(), own.cluster, top.cluster,
                [&](std::size_t cluster) { return clusters[cluster][leader_position(cluster)]; });
    }
    add_level(clusters[own.cluster].size(), own.position, leader_position(own.cluster),
              [&](std::size_t position) { return clusters[own.cluster][position]; });
  }

  template <typename MemberAt>
  void add_level(std::size_t count, std::size_t own, std::size_t top, MemberAt member_at) {
    const std::size_t offset = (own + count - top) % count;
    const std::size_t span = offset != 0 ? offset & -offset : std::bit_ceil(count);
    if (offset != 0) parent = member_at((own + count - span) % count);
    for (std::size_t distance = span / 2; distance > 0; distance /= 2) {
      if (offset + distance < count) children[child_count++] = member_at((own + distance) % count);
    }
  }

  std::optional<Member> parent;
  std::array<Member, 2 * sizeof(Member) * 8> children;  // those with the most descendants first
  std::size_t child_count = 0;
};

Schedule::Schedule(const Clusters& clusters, Member self) : clusters_(clusters) {
  for (const auto& cluster : clusters) ring_.insert(ring_.end(), cluster.begin(), cluster.end());
  std::rotate(ring_.begin(), std::ranges::find(ring_, self), ring_.end());
}

std::span<const Move> Schedule::round(std::size_t index) const {
  const std::size_t end = index + 1 < round_count() ? round_starts_[index + 1] : moves_.size();
  return std::span(moves_).first(end).subspan(round_starts_[index]);
}

void Schedule::clear() {
  moves_.clear();
  round_starts_.clear();
}

void Schedule::add_round(std::initializer_list<Move> moves) {
  round_starts_.push_back(moves_.size());
  moves_.insert(moves_.end(), moves);
}

// To the last round.
void Schedule::add(const Move& move) {
  if (round_starts_.empty()) add_round();
  moves_.push_back(move);
}

void Schedule::add_tree_broadcast(const Tree& tree, std::span<std::byte> buffer) {
  if (tree.parent) add_round({receive(*tree.parent, buffer.data(), buffer.size())});
  if (tree.child_count != 0) add_round();
  for (const Member child : std::span(tree.children).first(tree.child_count)) {
    add(send(child, buffer.data(), buffer.size()));
  }
}

// Each member passes a piece on while it receives the next.
void Schedule::add_chain(Member root, std::span<std::byte> buffer) {
  const auto piece = [&](std::size_t at) {
    return buffer.subspan(at, std::min(kPiece, buffer.size() - at));
  };
  for (std::size_t at = 0; at < buffer.size() + kPiece; at += kPiece) {
    add_round();
    if (self() != root && at < buffer.size()) {
      add(receive(behind(1), piece(at).data(), piece(at).size()));
    }
    if (ahead(1) != root && at > 0) {
      add(send(ahead(1), piece(at - kPiece).data(), piece(at - kPiece).size()));
    }
  }
}

void Schedule::make_broadcast(Member root, std::span<std::byte> buffer) {
  clear();
  if (members() > 2 && buffer.size() / members() >= kChainBytesPerMember) {
    add_chain(root, buffer);
  } else {
    add_tree_broadcast(Tree(clusters_, self(), root), buffer);
  }
}

// Bruck's: the blocks gather in the scratch buffer, doubling with each round.
void Schedule::add_doubling_allgather(const std::byte* input, std::byte* output,
                                      const Blocks& blocks, std::size_t total) {
  const auto bytes_behind = [&](std::size_t first, std::size_t count) {
    std::size_t bytes = 0;
    for (std::size_t at = first; at < first + count; ++at) bytes += blocks.size_of(behind(at));
    return bytes;
  };
  scratch_.resize(total);
  std::byte* const scratch = scratch_.data();
  add(copy_locally(input, scratch, blocks.size_of(self())));
  for (std::size_t held = 1; held < members(); held *= 2) {
    const std::size_t moved = std::min(held, members() - held);
    add(receive(behind(held), scratch + bytes_behind(0, held), bytes_behind(held, moved)));
    add(send(ahead(held), scratch, bytes_behind(0, moved)));
    add_round();
  }
  for (std::size_t distance = 0, at = 0; distance < members(); ++distance) {
    const Member owner = behind(distance);
    add(copy_locally(scratch + at, output + blocks.offset_of(owner), blocks.size_of(owner)));
    at += blocks.size_of(owner);
  }
}

void Schedule::make_allgather(const std::byte* input, std::byte* output, const Blocks& blocks) {
  clear();
  const std::size_t total = blocks.total(members());
  if (members() > 3 && total < std::max(kShortAllgather, members() * kRingBytesPerMember)) {
    return add_doubling_allgather(input, output, blocks, total);
  }
  std::byte* const own = output + blocks.offset_of(self());
  const std::size_t own_size = blocks.size_of(self());
  if (input != own && overlap({input, own_size}, extent_of(output, blocks, members()))) {
    add(copy_locally(std::exchange(input, own), own, own_size));
  }
  for (std::size_t step = 0; step + 1 < members(); ++step) {
    const Member leaving = behind(step);
    const Member arriving = behind(step + 1);
    add_round({receive(behind(1), output + blocks.offset_of(arriving), blocks.size_of(arriving)),
               send(ahead(1), step == 0 ? input : output + blocks.offset_of(leaving),
                    blocks.size_of(leaving))});
  }
  add(copy_locally(input, own, own_size));
}

// Bruck's: a block that has some distance to go makes one hop for each bit of that distance.
void Schedule::add_doubling_alltoall(const std::byte* input, std::byte* output, std::size_t size) {
  scratch_.resize(2 * members() * size);
  const auto by_distance = [&](std::size_t distance) { return scratch_.data() + distance * size; };
  std::byte* const leaving = by_distance(members());
  std::byte* const arriving = by_distance(members() + members() / 2);
  for (std::size_t distance = 0; distance < members(); ++distance) {
    add(copy_locally(input + ahead(distance) * size, by_distance(distance), size));
  }
  for (std::size_t hop = 1; hop < members(); hop *= 2) {
    const auto for_each_run = [&](auto move_of) {
      std::size_t packed = 0;
      for (std::size_t first = hop; first < members(); first += 2 * hop) {
        const std::size_t bytes = std::min(hop, members() - first) * size;
        add(move_of(by_distance(first), packed, bytes));
        packed += bytes;
      }
      return packed;
    };
    const std::size_t packed = for_each_run([&](std::byte* run, std::size_t at, std::size_t bytes) {
      return copy_locally(run, leaving + at, bytes);
    });
    add(receive(behind(hop), arriving, packed));
    add(send(ahead(hop), leaving, packed));
    add_round();
    for_each_run([&](std::byte* run, std::size_t at, std::size_t bytes) {
      return copy_locally(arriving + at, run, bytes);
    });
  }
  for (std::size_t distance = 0; distance < members(); ++distance) {
    add(copy_locally(by_distance(distance), output + behind(distance) * size, size));
  }
}

void Schedule::make_alltoall(const std::byte* input, const Blocks& input_blocks, std::byte* output,
                             const Blocks& output_blocks) {
  clear();
  if (members() >= kFewestForwardingMembers && input_blocks.sizes == nullptr &&
      input_blocks.size <= kLargestForwardedBlock) {
    return add_doubling_alltoall(input, output, input_blocks.size);
  }
  // Blocks that arrive could overwrite those that have yet to leave, so these leave from a copy.
  const bool copies = overlap(extent_of(input, input_blocks, members()),
                              extent_of(output, output_blocks, members()));
  if (copies) {
    scratch_.resize(input_blocks.total(members()));
    for (std::size_t distance = 0, at = 0; distance < members(); ++distance) {
      const Member to = ahead(distance);
      add(copy_locally(input + input_blocks.offset_of(to), scratch_.data() + at,
                       input_blocks.size_of(to)));
      at += input_blocks.size_of(to);
    }
  }
  const auto source_for = [&](std::size_t distance) {
    return copies ? moves_[distance].target : input + input_blocks.offset_of(ahead(distance));
  };
  for (std::size_t distance = 1; distance < members(); ++distance) {
    if ((distance - 1) % kPartnersPerRound == 0) add_round();
    const Member from = behind(distance);
    const Member to = ahead(distance);
    add(receive(from, output + output_blocks.offset_of(from), output_blocks.size_of(from)));
    add(send(to, source_for(distance), input_blocks.size_of(to)));
  }
  add(copy_locally(source_for(0), output + output_blocks.offset_of(self()),
                   input_blocks.size_of(self())));
}

// Reduce-scatter, then allgather: each member sends twice the vector, whatever their number.
void Schedule::add_ring_allreduce(ByteView input, std::byte* output) {
  const std::size_t block = round_up((input.size() + members() - 1) / members(), 64);
  const auto offset = [&](Member owner) { return std::min(owner * block, input.size()); };
  const auto size = [&](Member owner) { return offset(owner + 1) - offset(owner); };
  for (std::size_t step = 0; step < 2 * (members() - 1); ++step) {
    const Member leaving = behind(step);
    const Member arriving = behind(step + 1);
    const bool reduces = step < members() - 1;
    add_round(
        {receive(behind(1), output + offset(arriving), size(arriving),
                 reduces ? input.data() + offset(arriving) : nullptr),
         send(ahead(1), (step == 0 ? input.data() : output) + offset(leaving), size(leaving))});
  }
}

void Schedule::make_allreduce(ByteView input, std::byte* output) {
  clear();
  if (members() > 1 && input.size() / members() >= kRingBytesPerMember) {
    if (input.data() != output && overlap(input, {output, input.size()})) {
      add(copy_locally(input.data(), output, input.size()));
      input = {output, input.size()};
    }
    const std::size_t slab = kPiece * members();
    for (std::size_t at = 0; at < input.size(); at += slab) {
      add_ring_allreduce(input.subspan(at, std::min(slab, input.size() - at)), output + at);
    }
    return;
  }
  const Tree tree(clusters_, self(), 0);
  add(copy_locally(input.data(), output, input.size()));
  for (std::size_t child = tree.child_count; child-- > 0;) {
    add_round({receive(tree.children[child], output, input.size(), output)});
  }
  if (tree.parent) add_round({send(*tree.parent, output, input.size())});
  add_tree_broadcast(tree, {output, input.size()});
}

}  // namespace gasket
