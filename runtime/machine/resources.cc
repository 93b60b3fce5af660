#include "runtime/machine/resources.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "runtime/base/text.h"

namespace gasket {
namespace {

// Nothing for the kernel's ways of saying "no limit", which are "max" and -1.
std::optional<std::uint64_t> leading_number(std::string_view content) {
  content = trim(content);
  std::uint64_t value = 0;
  const auto result = std::from_chars(content.data(), content.data() + content.size(), value);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> number_in(const std::string& path) {
  return leading_number(read_kernel_file(path));
}

std::optional<std::uint64_t> number_after(std::string_view key, std::string_view content) {
  const std::size_t position = content.find(key);
  if (position == std::string_view::npos) return std::nullopt;
  return leading_number(content.substr(position + key.size()));
}

struct Cgroup {
  std::string folder;
  bool unified;
};

// The process's cgroups for a controller, with all their ancestors.
std::vector<Cgroup> cgroups_for(const std::string& controller) {
  std::vector<Cgroup> groups;
  for (const std::string& line : split(read_kernel_file("/proc/self/cgroup"), '\n')) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    const auto controllers = split(line.substr(first, second - first), ',');
    const bool unified = controllers.empty();
    if (!unified && !std::ranges::contains(controllers, controller)) continue;
    std::string folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    groups.push_back({folder, unified});
    for (const std::string& part : split(line.substr(second + 1), '/')) {
      groups.push_back({folder += "/" + part, unified});
    }
  }
  return groups;
}

std::optional<std::uint64_t> headroom_of(const Cgroup& group) {
  const auto limit =
      number_in(group.folder + (group.unified ? "/memory.max" : "/memory.limit_in_bytes"));
  if (!limit) return std::nullopt;
  const auto used =
      number_in(group.folder + (group.unified ? "/memory.current" : "/memory.usage_in_bytes"));
  // The page cache counts as used, but gives way.
  const std::string statistics = read_kernel_file(group.folder + "/memory.stat");
  const std::string line = group.unified ? "\n" : "\ntotal_";
  const std::uint64_t cache = number_after(line + "inactive_file ", statistics).value_or(0) +
                              number_after(line + "active_file ", statistics).value_or(0);
  const std::uint64_t held = used.value_or(0) - std::min(used.value_or(0), cache);
  return *limit - std::min(*limit, held);
}

std::optional<double> quota_of(const Cgroup& group) {
  const std::string content = group.unified
                                  ? read_kernel_file(group.folder + "/cpu.max")
                                  : read_kernel_file(group.folder + "/cpu.cfs_quota_us") + " " +
                                        read_kernel_file(group.folder + "/cpu.cfs_period_us");
  const auto quota = leading_number(content);
  const auto period = number_after(" ", content);
  if (!quota || !period) return std::nullopt;
  return double(*quota) / double(*period);
}

}  // namespace

std::optional<double> cpu_quota() {
  std::optional<double> least;
  for (const Cgroup& group : cgroups_for("cpu")) {
    if (const auto quota = quota_of(group)) least = std::min(*quota, least.value_or(*quota));
  }
  return least;
}

cpu_set_t cpus_of_numa_node(unsigned node) {
  // A kernel without NUMA support has one node, and no folder for it.
  if (node == 0 && ::access("/sys/devices/system/node", F_OK) != 0) {
    return cpus_listed_in("/sys/devices/system/cpu/online");
  }
  return cpus_listed_in(text("/sys/devices/system/node/node{}/cpulist", node));
}

int bound_numa_node() {
  const cpu_set_t allowed = allowed_cpus();
  const cpu_set_t nodes = cpus_listed_in("/sys/devices/system/node/online");
  for (int node = 0; node < CPU_SETSIZE; ++node) {
    if (node != 0 && !CPU_ISSET(node, &nodes)) continue;
    cpu_set_t inside = cpus_of_numa_node(unsigned(node));
    CPU_AND(&inside, &inside, &allowed);
    if (CPU_EQUAL(&inside, &allowed)) return node;
  }
  return -1;
}

std::uint64_t memory_headroom() {
  const auto kibibytes = number_after("MemAvailable:", read_kernel_file("/proc/meminfo"));
  std::uint64_t least = kibibytes ? *kibibytes * 1024 : UINT64_MAX;
  for (const Cgroup& group : cgroups_for("memory")) {
    least = std::min(least, headroom_of(group).value_or(least));
  }
  return least;
}

std::string kernel_identity() { return read_kernel_file("/proc/sys/kernel/random/boot_id"); }

std::uint64_t network_namespace_identity() {
  struct stat status{};
  ::stat("/proc/self/ns/net", &status);
  return status.st_ino;
}

void allow_open_files(std::uint64_t wanted) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) return;
  limit.rlim_cur = std::min<rlim_t>(wanted, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace gasket
