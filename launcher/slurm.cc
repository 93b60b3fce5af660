#include "launcher/slurm.h"

#include <algorithm>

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

std::vector<HostSlots> slurm_tasks() {
  const auto nodes = slurm_nodes();
  if (nodes.empty()) return {};
  std::vector<HostSlots> tasks;
  for (const Rank count : slurm_tasks_per_node(nodes.size()))
    tasks.push_back({nodes[tasks.size()], count});
  return tasks;
}

}  // namespace gasket::launch
