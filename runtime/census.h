// What each rank says of itself at the start, and the job that follows from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/config/limits.h"
#include "runtime/job.h"

namespace gasket {

struct RankCard {
  static RankCard of_this_process(const Limits& limits);
  static RankCard read(ByteReader& reader);
  void write(ByteWriter& writer) const;

  std::string host_name;
  std::uint64_t kernel = 0;
  std::uint64_t network_namespace = 0;
  std::int32_t numa_node = -1;
  Bytes allowed_cpus;  // a bit for each, without trailing zeros
  std::uint32_t notifications = 0;
  std::uint64_t reduction_bytes = 0;
};

// Hosts have no addresses yet, and members no ports.
Job job_from(const std::vector<RankCard>& cards, Rank self);

// The ranks that compete with `self` for each core that it can use.
double crowding_from(const std::vector<RankCard>& cards, Rank self,
                     std::optional<double> cpu_quota);

bool share_network_stack(const RankCard& one, const RankCard& other);

}  // namespace gasket
