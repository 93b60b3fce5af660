#include "api/statistics.h"

#include <cstdio>

#include "api/entry.h"
#include "api/flavour.h"
#include "runtime/runtime.h"

namespace gasket {
namespace {

constexpr unsigned kHighestLevel = 2;

struct CounterRow {
  const char* name;
  unsigned level;
  const char* meaning;
};

constexpr CounterRow kCounters[] = {
    {"writes", 1, "Writes posted, list items included"},
    {"reads", 1, "Reads posted, list items included"},
    {"notifications", 1, "Notifications posted to a rank"},
    {"bytes_written", 1, "Bytes of the writes posted"},
    {"bytes_read", 1, "Bytes of the reads posted"},
    {"full_queues", 1, "Posts refused because their queue was full"},
    {"waits", 1, "Successful calls of gaspi_wait"},
    {"atomics", 1, "Atomics finished"},
    {"passive_sends", 1, "Passive sends finished"},
    {"passive_receives", 1, "Passive messages received"},
    {"barriers", 1, "Barriers finished"},
    {"reductions", 1, "Reductions finished"},
    {"bytes_written_to", 2, "Bytes of the writes posted to a rank"},
    {"bytes_read_from", 2, "Bytes of the reads posted from a rank"},
    {"transport_posts", 0, "Calls that handed work to a device"},
    {"transport_work_requests", 0, "Work requests in those calls"},
    {"transport_signalled", 0, "Completions asked of a device"},
    {"transport_connections", 0, "Rings, connections or queue pairs open now"},
    {"control_messages", 0, "Messages sent over the control channel"},
};
constexpr std::size_t kCounterCount = std::size(kCounters);
static_assert(kCounterCount == std::size_t(Counter::control_messages) + 1);

// The runtime keeps the counters of level 0; for those, this holds the value at the last reset.
constinit std::atomic<std::uint64_t> totals[kCounterCount];
constinit std::atomic<std::uint64_t> by_rank[2][kMaxRanks];  // untouched until used

bool takes_rank(Counter counter) {
  return counter == Counter::bytes_written_to || counter == Counter::bytes_read_from;
}

std::atomic<std::uint64_t>& cell(Counter counter, Rank rank) {
  if (!takes_rank(counter)) return totals[std::size_t(counter)];
  return by_rank[counter == Counter::bytes_written_to ? 0 : 1][rank];
}

std::optional<std::uint64_t> kept_by(const Runtime& runtime, Counter counter) {
  switch (counter) {
    case Counter::transport_posts:
      return runtime.routes.counters().posts;
    case Counter::transport_work_requests:
      return runtime.routes.counters().work_requests;
    case Counter::transport_signalled:
      return runtime.routes.counters().signalled;
    case Counter::transport_connections:
      return runtime.routes.counters().connections;
    case Counter::control_messages:
      return runtime.channel.messages_sent();
    default:
      return std::nullopt;
  }
}

std::uint64_t value_of(const Runtime& runtime, Counter counter, Rank rank) {
  const std::uint64_t stored = cell(counter, rank);
  const std::optional<std::uint64_t> kept = kept_by(runtime, counter);
  return kept ? *kept - std::min(*kept, stored) : stored;
}

Rank cells_of(const Runtime& runtime, Counter counter) {
  return takes_rank(counter) ? runtime.job.size() : 1;
}

}  // namespace

std::atomic<unsigned> statistics_level{kFlavour.prints_counters ? kHighestLevel : 0};

void add_to_counter(Counter counter, std::uint64_t amount, Rank rank) {
  if (statistics_level < kCounters[std::size_t(counter)].level) return;
  cell(counter, rank).fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace gasket

using namespace gasket;

gaspi_return_t pgaspi_statistic_verbosity_level(gaspi_number_t verbosity_level) {
  statistics_level = verbosity_level;
  return GASPI_SUCCESS;
}
GASKET_EXPORT(gaspi_statistic_verbosity_level);

gaspi_return_t pgaspi_statistic_counter_max(gaspi_number_t* counter_max) {
  return guarded([&] { return give(counter_max, kCounterCount); });
}
GASKET_EXPORT(gaspi_statistic_counter_max);

gaspi_return_t pgaspi_statistic_counter_info(gaspi_statistic_counter_t counter,
                                             gaspi_statistic_argument_t* counter_argument,
                                             gaspi_string_t* counter_name,
                                             gaspi_string_t* counter_description,
                                             gaspi_number_t* verbosity_level) {
  return guarded([&] {
    if (counter >= kCounterCount) return Status::bad_count;
    if (!counter_argument || !counter_name || !counter_description || !verbosity_level) {
      return Status::null_pointer;
    }
    *counter_argument = takes_rank(Counter(counter)) ? GASPI_STATISTIC_ARGUMENT_RANK
                                                     : GASPI_STATISTIC_ARGUMENT_NONE;
    *counter_name = const_cast<char*>(kCounters[counter].name);
    *counter_description = const_cast<char*>(kCounters[counter].meaning);
    return give(verbosity_level, kCounters[counter].level);
  });
}
GASKET_EXPORT(gaspi_statistic_counter_info);

gaspi_return_t pgaspi_statistic_counter_get(gaspi_statistic_counter_t counter,
                                            gaspi_number_t argument, unsigned long* value) {
  return with_runtime([&](const Runtime& runtime) {
    if (counter >= kCounterCount) return Status::bad_count;
    if (takes_rank(Counter(counter)) && argument >= runtime.job.size()) return Status::bad_rank;
    return give(value, value_of(runtime, Counter(counter), argument));
  });
}
GASKET_EXPORT(gaspi_statistic_counter_get);

gaspi_return_t pgaspi_statistic_counter_reset(gaspi_statistic_counter_t counter) {
  return with_runtime([&](const Runtime& runtime) {
    if (counter >= kCounterCount) return Status::bad_count;
    const auto which = Counter(counter);
    if (which == Counter::transport_connections) return Status::success;  // a level, not a count
    for (Rank rank = 0; rank < cells_of(runtime, which); ++rank) {
      cell(which, rank) = kept_by(runtime, which).value_or(0);
    }
    return Status::success;
  });
}
GASKET_EXPORT(gaspi_statistic_counter_reset);

void pgaspi_statistic_print_counters() {
  with_runtime([](const Runtime& runtime) {
    std::string report;
    for (std::size_t index = 0; index < kCounterCount; ++index) {
      const auto counter = Counter(index);
      for (Rank rank = 0; rank < cells_of(runtime, counter); ++rank) {
        const std::uint64_t value = value_of(runtime, counter, rank);
        if (value == 0) continue;
        report += text("rank {}: {}{} = {}\n", runtime.job.rank, kCounters[index].name,
                       takes_rank(counter) ? text("[{}]", rank) : "", value);
      }
    }
    std::fputs(report.c_str(), stdout);
    std::fflush(stdout);
    return Status::success;
  });
}
GASKET_EXPORT(gaspi_statistic_print_counters);
