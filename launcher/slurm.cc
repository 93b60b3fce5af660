#include "launcher/slurm.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket::launch {
namespace {

// Slurm writes 2, 2, 2, 1 as "2(x3),1".
std::vector<Rank> slurm_tasks_per_node(std::size_t nodes) {
  const std::string list = variable("SLURM_TASKS_PER_NODE");
  std::vector<Rank> counts;
  bool valid = true;
  for (const std::string& part : split(list, ',')) {
    const std::size_t mark = part.ends_with(')') ? part.find("(x") : std::string::npos;
    const auto count = whole_number(part.substr(0, mark));
    const auto repeats =
        mark == std::string::npos ? 1 : whole_number(part.substr(mark + 2, part.size() - mark - 3));
    valid = valid && count > 0U && repeats && *repeats <= nodes - counts.size();
    if (valid) counts.insert(counts.end(), *repeats, *count);
  }
  if (!valid || counts.size() != nodes) {
    throw Error(Status::bad_environment,
                text("SLURM_TASKS_PER_NODE={} does not describe the allocation's {} nodes",
                     quoted_excerpt(list), nodes));
  }
  return counts;
}

}  // namespace

std::vector<std::string> slurm_nodes() {
  if (variable("SLURM_JOB_ID").empty()) return {};
  try {
    auto nodes = expand_host_list(variable("SLURM_JOB_NODELIST"));
    std::ranges::for_each(nodes, check_host_name);
    return nodes;
  } catch (const Error& error) {
    throw Error(Status::bad_environment, text("SLURM_JOB_NODELIST: {}", error.what()));
  }
}

Placement slurm_placement(std::optional<Rank> ranks) {
  const auto nodes = slurm_nodes();
  const auto counts = slurm_tasks_per_node(nodes.size());
  const auto tasks = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  const std::uint64_t wanted = ranks ? *ranks : tasks;
  Placement placement;
  std::uint64_t tasks_so_far = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    tasks_so_far += counts[node];
    const std::uint64_t end = wanted <= tasks ? std::min(tasks_so_far, wanted)
                                              : (tasks_so_far * wanted + tasks - 1) / tasks;
    if (end > placement.size()) placement.add(nodes[node], end - placement.size());
  }
  return placement;
}

}  // namespace gasket::launch
