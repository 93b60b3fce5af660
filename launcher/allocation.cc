#include "launcher/allocation.h"

#include <algorithm>

#include "launcher/slurm.h"
#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket::launch {
namespace {

using Allocation = std::vector<HostSlots>;

[[noreturn]] void refuse_allocation(const std::string& cause) {
  throw Error(Status::bad_environment, cause);
}

void add_slots(Allocation& allocation, const std::string& host, const std::string& digits) {
  check_host_name(host);
  const auto slots = whole_number(digits);
  if (!slots || *slots == 0) {
    refuse_allocation(text("{} after {} is not a number of slots", quoted_excerpt(digits), host));
  }
  if (allocation.size() == kMaxListedNames)
    refuse_allocation(text("more than {} hosts", kMaxListedNames));
  allocation.push_back({host, *slots});
}

// A host's name stands on one line for each of its slots.
Allocation read_node_file(const std::string& path) {
  Allocation allocation;
  read_lines(path, [&](std::string_view line, std::size_t) {
    add_slots(allocation, std::string(line), "1");
  });
  return allocation;
}

// "HOST SLOTS HOST SLOTS ..."
Allocation parse_host_pairs(const std::string& list) {
  std::vector<std::string> words = split(list, ' ');
  words.resize(round_up(words.size(), 2));
  Allocation allocation;
  for (std::size_t at = 0; at < words.size(); at += 2)
    add_slots(allocation, words[at], words[at + 1]);
  return allocation;
}

// A line is "HOST SLOTS QUEUE PROCESSORS". A host has one for each of its queues.
Allocation read_pe_hostfile(const std::string& path) {
  Allocation allocation;
  read_lines(path, [&](std::string_view line, std::size_t) {
    std::vector<std::string> words = split(line, ' ');
    words.resize(2);
    add_slots(allocation, words[0], words[1]);
  });
  return allocation;
}

// Slurm comes first, since its wrappers for PBS scripts set PBS_NODEFILE too. LSF's variable comes
// before its file, which need not exist on the other hosts.
Allocation current_allocation() {
  if (Allocation tasks = slurm_tasks(); !tasks.empty()) return tasks;
  constexpr std::pair<const char*, Allocation (*)(const std::string&)> kSources[] = {
      {"PBS_NODEFILE", read_node_file},
      {"LSB_MCPU_HOSTS", parse_host_pairs},
      {"LSB_DJOB_HOSTFILE", read_node_file},
      {"PE_HOSTFILE", read_pe_hostfile}};
  for (const auto& [name, read] : kSources) {
    const std::string value = variable(name);
    if (value.empty()) continue;
    try {
      Allocation allocation = read(value);
      if (allocation.empty()) refuse_allocation(text("{:?} names no host", value));
      return allocation;
    } catch (const Error& error) {
      refuse_allocation(text("{}: {}", name, error.what()));
    }
  }
  return {};
}

}  // namespace

std::optional<Placement> place_in_allocation(std::optional<Rank> ranks) {
  const Allocation allocation = current_allocation();
  if (allocation.empty()) return std::nullopt;
  std::uint64_t all_slots = 0;
  for (const HostSlots& entry : allocation) all_slots += entry.slots;
  const std::uint64_t wanted = ranks ? *ranks : all_slots;
  Placement placement;
  std::uint64_t slots_so_far = 0;
  for (const auto& [host, slots] : allocation) {
    slots_so_far += slots;
    const std::uint64_t end = wanted <= all_slots
                                  ? std::min(slots_so_far, wanted)
                                  : (slots_so_far * wanted + all_slots - 1) / all_slots;
    if (end > placement.size()) placement.add(host, end - placement.size());
  }
  return placement;
}

}  // namespace gasket::launch
