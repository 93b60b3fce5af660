#pragma once

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/rank.h"

namespace gasket {

// Who is in the job and where. Fixed once gaspi_proc_init has returned.
struct Job {
  // Ranks share a host when they share a kernel, a network namespace and a host name.
  struct Host {
    std::string name;
    std::vector<in6_addr> addresses;  // the likeliest first; none unless the job spans hosts
  };
  struct Member {
    std::uint16_t host;
    std::uint16_t control_port;  // 0 unless the job spans hosts
    std::int32_t numa_node;      // -1 unless it was bound to one when it joined
  };

  Rank size() const { return Rank(members.size()); }
  bool spans_hosts() const { return hosts.size() > 1; }
  bool is_local(Rank peer) const { return members[peer].host == members[rank].host; }
  const Host& host_of(Rank peer) const { return hosts[members[peer].host]; }

  Rank rank = 0;
  Rank local_rank = 0;
  Rank local_size = 0;
  std::vector<Host> hosts;
  std::vector<Member> members;
  std::array<unsigned char, 32> secret{};
};

}  // namespace gasket
