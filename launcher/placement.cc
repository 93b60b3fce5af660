#include "launcher/placement.h"

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::launch {

void Placement::add(const std::string& host, std::size_t count) {
  if (count > kMaxRanks - size()) {
    throw Error(Status::bad_config, text("a job has at most {} ranks", kMaxRanks));
  }
  const auto [entry, is_new] = index_.try_emplace(lower_case(host), HostIndex(hosts_.size()));
  if (is_new) hosts_.push_back(host);
  host_of_rank_.insert(host_of_rank_.end(), count, entry->second);
}

std::vector<Rank> Placement::ranks_on(HostIndex host) const {
  std::vector<Rank> ranks;
  for (Rank rank = 0; rank < size(); ++rank) {
    if (host_of(rank) == host) ranks.push_back(rank);
  }
  return ranks;
}

std::string Placement::host_name_of(Rank rank) const { return lower_case(hosts_[host_of(rank)]); }

}  // namespace gasket::launch
