#include "runtime/collective/team.h"

#include <algorithm>
#include <map>

namespace gasket {

Team::Team(const Job& job, std::vector<Rank> members, std::uint64_t group_key, bool shares_memory)
    : ranks(std::move(members)), key(group_key), self(find(job.rank).value_or(0)) {
  std::map<Rank, std::size_t> cluster_of;
  for (Member member = 0; member < size(); ++member) {
    const Rank place = shares_memory ? job.members[ranks[member]].host : member;
    const auto [entry, is_new] = cluster_of.try_emplace(place, clusters.size());
    if (is_new) clusters.emplace_back();
    clusters[entry->second].push_back(member);
  }
  plan = make_plan(clusters, self);
}

std::optional<Member> Team::find(Rank rank) const {
  const auto found = std::ranges::lower_bound(ranks, rank);
  if (found == ranks.end() || *found != rank) return std::nullopt;
  return Member(found - ranks.begin());
}

void Vigil::refresh(bool at_start) {
  const std::uint32_t epoch = membership_.epoch();
  if (std::exchange(seen_epoch_, epoch) == epoch) return;
  doomed_ |= membership_.is_abandoned(team_.key);
  unsigned breaks = 0;
  for (const Rank rank : team_.ranks) {
    breaks += membership_.breaks(rank);
    doomed_ |= membership_.state(rank).has(PeerState::kDead);
    link_broke_ |= membership_.state(rank).has(PeerState::kBroken);
  }
  link_broke_ |= std::exchange(breaks_, breaks) != breaks && !at_start;
}

bool Vigil::begin_after_bad_news() {
  troubled_since_.reset();
  if (std::exchange(link_broke_, false)) seen_epoch_ = 0;
  refresh(true);
  return !doomed_;
}

Status Vigil::stuck_after_bad_news(Rank peer) {
  constexpr auto kGrace = std::chrono::milliseconds(500);
  refresh(false);
  if (!doomed_ && !link_broke_ && !membership_.state(peer).gone()) return Status::timeout;
  const Clock::time_point now = Clock::now();
  if (!troubled_since_) troubled_since_ = now;
  if (now - *troubled_since_ < kGrace) return Status::timeout;
  if (!doomed_) abandon();
  return membership_.miss(peer);
}

}  // namespace gasket
