#include "launcher/placement.h"

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::launch {

void Placement::add(const std::string& host, std::size_t count, const std::string& user) {
  if (count > kMaxRanks - size()) {
    throw Error(Status::bad_config, text("a job has at most {} ranks", kMaxRanks));
  }
  const auto [entry, is_new] = index_.try_emplace(lower_case(host), HostIndex(hosts_.size()));
  if (is_new) {
    hosts_.push_back(host);
    users_.push_back(user);
  } else if (user != users_[entry->second]) {
    throw Error(Status::bad_config,
                text("{}{}{} was {} before; give a host the same user everywhere", user,
                     user.empty() ? "" : "@", host, ssh_destination(entry->second)));
  }
  host_of_rank_.insert(host_of_rank_.end(), count, entry->second);
}

void Placement::encode(ByteWriter& writer) const {
  writer.put(std::uint32_t(hosts_.size()));
  for (std::size_t host = 0; host < hosts_.size(); ++host) {
    writer.put_text(hosts_[host]).put_text(users_[host]);
  }
  writer.put(size());
  for (const HostIndex host : host_of_rank_) writer.put(host);
}

Placement Placement::decode(ByteReader& reader) {
  std::vector<std::string> hosts;
  std::vector<std::string> users;
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    hosts.push_back(reader.get_text());
    users.push_back(reader.get_text());
  }
  Placement placement;
  for (auto left = reader.get<Rank>(); left > 0; --left) {
    const auto host = reader.get<HostIndex>();
    placement.add(hosts.at(host), 1, users.at(host));
  }
  return placement;
}

std::vector<Rank> Placement::ranks_on(HostIndex host) const {
  std::vector<Rank> ranks;
  for (Rank rank = 0; rank < size(); ++rank) {
    if (host_of(rank) == host) ranks.push_back(rank);
  }
  return ranks;
}

std::string Placement::host_name_of(Rank rank) const { return lower_case(hosts_[host_of(rank)]); }

std::string Placement::ssh_destination(HostIndex host) const {
  return users_[host].empty() ? hosts_[host] : users_[host] + '@' + hosts_[host];
}

}  // namespace gasket::launch
