#include "tools/bench/patterns.h"

#include <set>
#include <stdexcept>

#include "runtime/base/text.h"
#include "tools/bench/workloads.h"

namespace gasket::bench {
namespace {

constexpr Pattern sized(std::string_view name, std::string_view meaning, void (*run)(Trial&),
                        std::size_t largest = kLargestSize, std::size_t element = 1) {
  return {name, meaning, run, Axis::bytes, Unit::microseconds, element, largest, element};
}

// The limits of the default configuration.
constexpr std::size_t kLargestPassive = 65535;
constexpr std::size_t kLargestReduction = 255 * sizeof(double);

constexpr Pattern kPatterns[] = {
    {"startup", "from starting gaspi_run to the end of the first barrier", nullptr},
    {"memory", "the most memory that a rank has after the first barrier", measure_memory,
     Axis::none, Unit::kibibytes},
    sized("write", "a write, until it has landed", time_write),
    sized("write_stream", "a write in a window of up to 128", time_write_stream),
    sized("read", "a read and its wait", time_read),
    sized("read_notify", "a notified read, until its notification", time_read_notify),
    {"notify", "a notification, one way", time_notify},
    sized("write_notify", "a notified write, one way", time_write_notify),
    sized("write_list", "a notified list of 16 writes, one way", time_write_list),
    sized("read_list", "a list of 16 reads and its wait", time_read_list),
    sized("bound_write", "a notified write between the program's own memory", time_bound_write),
    sized("bound_read", "a read between the program's own memory", time_bound_read),
    {"fetch_add", "an atomic addition", time_fetch_add},
    {"compare_swap", "an atomic compare-and-swap", time_compare_swap},
    sized("passive", "a passive message, one way", time_passive, kLargestPassive),
    {"waitsome", "finding the last notification of a range", time_waitsome, Axis::ids},
    {"message_rate", "an 8-byte write, with a queue for each thread", time_message_rate,
     Axis::threads},
    {"overlap", "the share of a write's time that computing does not hide", measure_overlap,
     Axis::bytes, Unit::percent, 65536, kLargestSize, 1, false},
    {"barrier", "a barrier of all ranks", time_barrier},
    sized("allreduce", "a sum of doubles", time_allreduce, kLargestReduction, sizeof(double)),
    sized("allreduce_user", "the same by a function of the program", time_allreduce_user,
          kLargestReduction, sizeof(double)),
    sized("allreduce_long", "the same by gaspix_allreduce", time_allreduce_long, kLargestSize,
          sizeof(double)),
    sized("broadcast", "a broadcast, from the first and the last rank in turn", time_broadcast),
    sized("allgather", "an allgather; the size is that of all blocks", time_allgather),
    sized("allgatherv", "the same with unequal blocks", time_allgatherv),
    sized("alltoall", "an alltoall; the size is that of a rank's blocks", time_alltoall),
    sized("alltoallv", "the same with unequal blocks", time_alltoallv),
    {"group_commit", "committing a group of all ranks", time_group_commit},
    {"segment_create", "creating a zeroed segment on all ranks", time_segment_create, Axis::bytes,
     Unit::microseconds, 4096, kLargestSize, 1, false},
};

std::set<std::size_t> parameters_of(const Pattern& pattern, const std::vector<std::size_t>& sizes,
                                    const std::vector<std::size_t>& threads) {
  if (pattern.axis == Axis::none) return {0};
  if (pattern.axis == Axis::ids) return {1, 250, 4096, 65536};
  if (pattern.axis == Axis::threads) return {threads.begin(), threads.end()};
  std::set<std::size_t> fitting;
  for (const std::size_t size : sizes) {
    if (size >= pattern.smallest && size <= pattern.largest) {
      fitting.insert(size - size % pattern.element);
    }
  }
  return fitting;
}

}  // namespace

std::span<const Pattern> all_patterns() { return kPatterns; }

const Pattern& pattern_named(std::string_view name) {
  for (const Pattern& pattern : kPatterns) {
    if (pattern.name == name) return pattern;
  }
  throw std::invalid_argument(text("there is no pattern '{}'; --list shows them all", name));
}

std::string Case::key() const { return text("{}:{}", pattern->name, parameter); }

Case Case::from_key(const std::string& key) {
  const std::vector<std::string> parts = split(key, ':');
  return {&pattern_named(parts.at(0)), std::stoul(parts.at(1))};
}

std::vector<Case> plan_cases(const std::vector<std::string>& names,
                             const std::vector<std::size_t>& sizes,
                             const std::vector<std::size_t>& threads) {
  std::set<const Pattern*> named;
  for (const std::string& name : names) named.insert(&pattern_named(name));

  std::vector<Case> cases;
  for (const Pattern& pattern : kPatterns) {
    if (!named.empty() && !named.contains(&pattern)) continue;
    const std::set<std::size_t> parameters = parameters_of(pattern, sizes, threads);
    if (parameters.empty() && !named.empty()) {
      throw std::invalid_argument(text("{} takes sizes from {} to {} bytes, and none was given",
                                       pattern.name, pattern.smallest, pattern.largest));
    }
    for (const std::size_t parameter : parameters) cases.push_back({&pattern, parameter});
  }
  return cases;
}

}  // namespace gasket::bench
