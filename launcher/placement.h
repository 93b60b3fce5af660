#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/base/rank.h"

namespace gasket::launch {

using HostIndex = std::uint16_t;

// Which rank runs where. Hosts are numbered by their first rank, and letter case does not tell them
// apart.
class Placement {
 public:
  // Puts the next `count` ranks on `host`. Throws Error beyond kMaxRanks.
  void add(const std::string& host, std::size_t count = 1);

  Rank size() const { return Rank(host_of_rank_.size()); }
  HostIndex host_of(Rank rank) const { return host_of_rank_[rank]; }
  std::vector<Rank> ranks_on(HostIndex host) const;

  // As first spelt: ssh's configuration and Slurm mind the case.
  const std::vector<std::string>& hosts() const { return hosts_; }
  // In lower case.
  std::string host_name_of(Rank rank) const;

 private:
  std::vector<std::string> hosts_;
  std::unordered_map<std::string, HostIndex> index_;
  std::vector<HostIndex> host_of_rank_;
};

}  // namespace gasket::launch
