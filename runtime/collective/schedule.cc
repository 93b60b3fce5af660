#include "runtime/collective/schedule.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace gasket {
namespace {

// Long buffers go in pieces that stay in the cache between arriving and being passed on.
constexpr std::size_t kPiece = std::size_t(256) << 10;

// From this much for each member, a ring's many steps cost less than a tree's many bytes.
constexpr std::size_t kRingBytesPerMember = 1024;
constexpr std::size_t kChainBytesPerMember = std::size_t(128) << 10;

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

// In the last round, where it runs while messages are under way.
void add_last(Schedule& schedule, const Move& move) {
  (schedule.rounds.empty() ? schedule.rounds.emplace_back() : schedule.rounds.back())
      .push_back(move);
}

// All members in a circle, cluster by cluster, seen from one of them.
class Ring {
 public:
  Ring(const Clusters& clusters, Member origin) {
    for (const auto& cluster : clusters)
      members_.insert(members_.end(), cluster.begin(), cluster.end());
    origin_ = std::size_t(std::ranges::find(members_, origin) - members_.begin());
  }

  std::size_t size() const { return members_.size(); }
  Member ahead(std::size_t distance) const { return members_[(origin_ + distance) % size()]; }
  Member behind(std::size_t distance) const { return ahead(size() - distance % size()); }

 private:
  std::vector<Member> members_;
  std::size_t origin_;
};

// A member's place in a binomial tree over the clusters, continued by one inside each.
struct Tree {
  Tree(Clusters clusters, Member self, Member root) {
    for (auto cluster = clusters.begin(); cluster != clusters.end(); ++cluster) {
      const auto found = std::ranges::find(*cluster, root);
      if (found == cluster->end()) continue;
      std::rotate(cluster->begin(), found, cluster->end());
      std::rotate(clusters.begin(), cluster, clusters.end());
      break;
    }
    std::vector<Member> leaders;
    for (const auto& cluster : clusters) leaders.push_back(cluster.front());
    add_level(leaders, self);
    for (const auto& cluster : clusters) add_level(cluster, self);
  }

  void add_level(const std::vector<Member>& members, Member self) {
    const auto position = std::size_t(std::ranges::find(members, self) - members.begin());
    if (position == members.size()) return;
    const std::size_t span = position != 0 ? position & -position : std::bit_ceil(members.size());
    if (position != 0) parent = members[position - span];
    for (std::size_t distance = span / 2; distance > 0; distance /= 2) {
      if (position + distance < members.size()) children.push_back(members[position + distance]);
    }
  }

  void broadcast(Schedule& schedule, std::span<std::byte> buffer) const {
    if (parent) schedule.rounds.push_back({receive(*parent, buffer.data(), buffer.size())});
    auto& round = schedule.rounds.emplace_back();
    for (const Member child : children) round.push_back(send(child, buffer.data(), buffer.size()));
  }

  std::optional<Member> parent;
  std::vector<Member> children;  // those with the most descendants first
};

// Each member passes a piece on while it receives the next.
void add_chain(Schedule& schedule, const Ring& ring, Member root, std::span<std::byte> buffer) {
  const auto piece = [&](std::size_t at) {
    return buffer.subspan(at, std::min(kPiece, buffer.size() - at));
  };
  for (std::size_t at = 0; at < buffer.size() + kPiece; at += kPiece) {
    auto& round = schedule.rounds.emplace_back();
    if (ring.ahead(0) != root && at < buffer.size()) {
      round.push_back(receive(ring.behind(1), piece(at).data(), piece(at).size()));
    }
    if (ring.ahead(1) != root && at > 0) {
      round.push_back(send(ring.ahead(1), piece(at - kPiece).data(), piece(at - kPiece).size()));
    }
  }
}

// Bruck's: the blocks gather in the scratch buffer, doubling with each round.
void add_doubling_allgather(Schedule& schedule, const Ring& ring, const std::byte* input,
                            std::byte* output, const Blocks& blocks) {
  std::vector<std::size_t> start{0};
  for (std::size_t distance = 0; distance < ring.size(); ++distance) {
    start.push_back(start.back() + blocks.size_of(ring.ahead(distance)));
  }
  schedule.scratch.resize(start.back());
  std::byte* scratch = schedule.scratch.data();
  schedule.rounds.push_back({copy_locally(input, scratch, start[1])});
  for (std::size_t held = 1; held < ring.size(); held *= 2) {
    const std::size_t moved = std::min(held, ring.size() - held);
    schedule.rounds.push_back(
        {receive(ring.ahead(held), scratch + start[held], start[held + moved] - start[held]),
         send(ring.behind(held), scratch, start[moved])});
  }
  auto& round = schedule.rounds.emplace_back();
  for (std::size_t distance = 0; distance < ring.size(); ++distance) {
    const Member owner = ring.ahead(distance);
    round.push_back(copy_locally(scratch + start[distance], output + blocks.offset_of(owner),
                                 blocks.size_of(owner)));
  }
}

// Reduce-scatter, then allgather: each member sends twice the vector, whatever their number.
void add_ring_allreduce(Schedule& schedule, const Ring& ring, ByteView input, std::byte* output) {
  const std::size_t block = round_up((input.size() + ring.size() - 1) / ring.size(), 64);
  const auto offset = [&](Member owner) { return std::min(owner * block, input.size()); };
  const auto size = [&](Member owner) { return offset(owner + 1) - offset(owner); };
  for (std::size_t step = 0; step < 2 * (ring.size() - 1); ++step) {
    const Member leaving = ring.behind(step);
    const Member arriving = ring.behind(step + 1);
    const bool reduces = step < ring.size() - 1;
    schedule.rounds.push_back(
        {receive(ring.behind(1), output + offset(arriving), size(arriving),
                 reduces ? input.data() + offset(arriving) : nullptr),
         send(ring.ahead(1), (step == 0 ? input.data() : output) + offset(leaving),
              size(leaving))});
  }
}

}  // namespace

Schedule broadcast_schedule(const Clusters& clusters, Member self, Member root,
                            std::span<std::byte> buffer) {
  Schedule schedule;
  const Ring ring(clusters, self);
  if (ring.size() > 2 && buffer.size() / ring.size() >= kChainBytesPerMember) {
    add_chain(schedule, ring, root, buffer);
  } else {
    Tree(clusters, self, root).broadcast(schedule, buffer);
  }
  return schedule;
}

Schedule allgather_schedule(const Clusters& clusters, Member self, const std::byte* input,
                            std::byte* output, const Blocks& blocks) {
  Schedule schedule;
  const Ring ring(clusters, self);
  std::size_t total = 0;
  for (Member member = 0; member < ring.size(); ++member) total += blocks.size_of(member);
  if (ring.size() > 3 && total / ring.size() < kRingBytesPerMember) {
    add_doubling_allgather(schedule, ring, input, output, blocks);
    return schedule;
  }
  for (std::size_t step = 0; step + 1 < ring.size(); ++step) {
    const Member leaving = ring.behind(step);
    const Member arriving = ring.behind(step + 1);
    schedule.rounds.push_back(
        {receive(ring.behind(1), output + blocks.offset_of(arriving), blocks.size_of(arriving)),
         send(ring.ahead(1), step == 0 ? input : output + blocks.offset_of(leaving),
              blocks.size_of(leaving))});
  }
  add_last(schedule, copy_locally(input, output + blocks.offset_of(self), blocks.size_of(self)));
  return schedule;
}

Schedule alltoall_schedule(const Clusters& clusters, Member self, const std::byte* input,
                           const Blocks& input_blocks, std::byte* output,
                           const Blocks& output_blocks) {
  Schedule schedule;
  const Ring ring(clusters, self);
  for (std::size_t distance = 1; distance < ring.size(); ++distance) {
    if ((distance - 1) % kPartnersPerRound == 0) schedule.rounds.emplace_back();
    const Member from = ring.behind(distance);
    const Member to = ring.ahead(distance);
    auto& round = schedule.rounds.back();
    round.push_back(
        receive(from, output + output_blocks.offset_of(from), output_blocks.size_of(from)));
    round.push_back(send(to, input + input_blocks.offset_of(to), input_blocks.size_of(to)));
  }
  add_last(schedule,
           copy_locally(input + input_blocks.offset_of(self),
                        output + output_blocks.offset_of(self), input_blocks.size_of(self)));
  return schedule;
}

Schedule allreduce_schedule(const Clusters& clusters, Member self, ByteView input,
                            std::byte* output) {
  Schedule schedule;
  const Ring ring(clusters, self);
  if (ring.size() > 1 && input.size() / ring.size() >= kRingBytesPerMember) {
    const std::size_t slab = kPiece * ring.size();
    for (std::size_t at = 0; at < input.size(); at += slab) {
      add_ring_allreduce(schedule, ring, input.subspan(at, std::min(slab, input.size() - at)),
                         output + at);
    }
    return schedule;
  }
  const Tree tree(clusters, self, 0);
  schedule.rounds.push_back({copy_locally(input.data(), output, input.size())});
  for (auto child = tree.children.rbegin(); child != tree.children.rend(); ++child) {
    schedule.rounds.push_back({receive(*child, output, input.size(), output)});
  }
  if (tree.parent) schedule.rounds.push_back({send(*tree.parent, output, input.size())});
  tree.broadcast(schedule, {output, input.size()});
  return schedule;
}

}  // namespace gasket
