#include "runtime/census.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "runtime/base/system.h"
#include "runtime/machine/resources.h"

namespace gasket {

RankCard RankCard::of_this_process(const Limits& limits) {
  const cpu_set_t cpus = gasket::allowed_cpus();
  Bytes mask(bytes_of(cpus).begin(), bytes_of(cpus).end());
  while (!mask.empty() && mask.back() == std::byte(0)) mask.pop_back();
  return {gasket::host_name(),
          std::hash<std::string>()(kernel_identity()),
          network_namespace_identity(),
          bound_numa_node(),
          mask,
          limits.notifications,
          limits.reduction_bytes};
}

void RankCard::write(ByteWriter& writer) const {
  writer.put_text(host_name).put(kernel).put(network_namespace).put(numa_node);
  writer.put_bytes(allowed_cpus).put(notifications).put(reduction_bytes);
}

RankCard RankCard::read(ByteReader& reader) {
  RankCard card;
  card.host_name = reader.get_text();
  card.kernel = reader.get<std::uint64_t>();
  card.network_namespace = reader.get<std::uint64_t>();
  card.numa_node = reader.get<std::int32_t>();
  const ByteView cpus = reader.get_bytes();
  card.allowed_cpus.assign(cpus.begin(), cpus.end());
  card.notifications = reader.get<std::uint32_t>();
  card.reduction_bytes = reader.get<std::uint64_t>();
  return card;
}

Job job_from(const std::vector<RankCard>& cards, Rank self) {
  Job job;
  job.rank = self;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::string>, std::uint16_t> hosts;
  for (const RankCard& card : cards) {
    const auto [host, is_new] = hosts.try_emplace(
        {card.kernel, card.network_namespace, card.host_name}, std::uint16_t(hosts.size()));
    if (is_new) job.hosts.push_back({card.host_name, {}});
    job.members.push_back({host->second, 0, card.numa_node});
  }
  for (Rank rank = 0; rank < job.size(); ++rank) {
    if (rank == self) job.local_rank = job.local_size;
    if (job.is_local(rank)) ++job.local_size;
  }
  return job;
}

double crowding_from(const std::vector<RankCard>& cards, Rank self,
                     std::optional<double> cpu_quota) {
  const RankCard& own = cards[self];
  const auto shares_a_cpu = [&](const RankCard& card) {
    for (std::size_t at = 0; at < std::min(card.allowed_cpus.size(), own.allowed_cpus.size());
         ++at) {
      if ((card.allowed_cpus[at] & own.allowed_cpus[at]) != std::byte(0)) return true;
    }
    return false;
  };
  double cpus = 0;
  for (const std::byte bits : own.allowed_cpus) cpus += std::popcount(std::uint8_t(bits));
  double neighbours = 0;
  double rivals = 0;
  for (const RankCard& card : cards) {
    if (card.kernel != own.kernel) continue;
    ++neighbours;
    if (shares_a_cpu(card)) ++rivals;
  }
  return std::max(rivals / std::max(cpus, 1.0), cpu_quota ? neighbours / *cpu_quota : 0);
}

bool share_network_stack(const RankCard& one, const RankCard& other) {
  return one.kernel == other.kernel && one.network_namespace == other.network_namespace;
}

}  // namespace gasket
