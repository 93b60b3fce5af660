#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/rank.h"

namespace gasket::launch {

using HostIndex = std::uint16_t;

// Which rank runs where. Hosts are numbered by their first rank, and letter case does not tell them
// apart.
class Placement {
 public:
  // Puts the next `count` ranks on `host`, where ssh is to log in as `user` if there is one. Throws
  // Error beyond kMaxRanks, and if the host has another user already.
  void add(const std::string& host, std::size_t count = 1, const std::string& user = "");

  void encode(ByteWriter& writer) const;
  static Placement decode(ByteReader& reader);

  Rank size() const { return Rank(host_of_rank_.size()); }
  HostIndex host_of(Rank rank) const { return host_of_rank_[rank]; }
  std::vector<Rank> ranks_on(HostIndex host) const;

  // As first spelt: ssh's configuration and Slurm mind the case.
  const std::vector<std::string>& hosts() const { return hosts_; }
  // In lower case.
  std::string host_name_of(Rank rank) const;

  const std::string& user_on(HostIndex host) const { return users_[host]; }
  // HOST or USER@HOST.
  std::string ssh_destination(HostIndex host) const;

 private:
  std::vector<std::string> hosts_;
  std::vector<std::string> users_;
  std::unordered_map<std::string, HostIndex> index_;
  std::vector<HostIndex> host_of_rank_;
};

}  // namespace gasket::launch
