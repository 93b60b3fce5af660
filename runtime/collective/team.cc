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

}  // namespace gasket
