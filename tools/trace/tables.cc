#include "tools/trace/tables.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

std::string figure(std::uint64_t number) { return std::to_string(number); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string time_text(Nanoseconds time) {
  const double size = std::abs(time);
  if (size < 1e3) return text("{:.0f} ns", time);
  if (size < 1e6) return text("{:.1f} us", time / 1e3);
  if (size < 1e9) return text("{:.1f} ms", time / 1e6);
  return text("{:.2f} s", time / 1e9);
}

std::string mean_text(const Tally& tally) {
  return time_text(tally.time / std::max(double(tally.calls), 1.0));
}

std::string share_text(Nanoseconds part, Nanoseconds whole) {
  return text("{:.1f}%", 100 * part / std::max(whole, 1.0));
}

std::string power_of_two_text(std::size_t exponent) {
  constexpr std::string_view kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  return text("{} {}", 1U << exponent % 10, kUnits[exponent / 10]);
}

// Fills a table with the rows of a map's heaviest entries.
template <typename Map, typename Weigh, typename Describe>
Table ranked(Table table, const Map& map, std::size_t top, Weigh weight_of, Describe row_of) {
  using Entry = const Map::value_type*;
  std::vector<Entry> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  const std::size_t shown = top == 0 ? entries.size() : std::min(top, entries.size());
  std::partial_sort(entries.begin(), entries.begin() + std::ptrdiff_t(shown), entries.end(),
                    [&](Entry left, Entry right) {
                      return std::pair(weight_of(right->second), left->first) <
                             std::pair(weight_of(left->second), right->first);
                    });
  for (Entry entry : std::span(entries).first(shown)) {
    table.rows.push_back(row_of(entry->first, entry->second));
  }
  table.rows_left_out = entries.size() - shown;
  return table;
}

Nanoseconds time_of(const Tally& tally) { return tally.time; }

Nanoseconds time_in(const FileUse& file) {
  return file.opens.time + file.reads.time + file.writes.time + file.others.time;
}

struct TableMaker {
  Nanoseconds all_ranks_time() const { return summary.length * double(trace.processes.size()); }

  Table calls() const {
    return ranked(
        {"Time per call", {"call", "calls", "unsuccessful", "time", "share", "mean", "bytes"}, 1},
        summary.calls, 0, time_of, [this](std::size_t kind, const Tally& tally) {
          return Row{trace.catalogue.kinds()[kind].name,
                     figure(tally.calls),
                     figure(tally.unsuccessful),
                     time_text(tally.time),
                     share_text(tally.time, all_ranks_time()),
                     mean_text(tally),
                     figure(tally.bytes)};
        });
  }

  Table regions() const {
    return ranked({"Regions", {"region", "visits", "time", "share", "mean"}, 1}, summary.regions,
                  top, time_of, [this](std::uint64_t name, const Tally& tally) {
                    return Row{trace.catalogue.names()[name], figure(tally.calls),
                               time_text(tally.time), share_text(tally.time, all_ranks_time()),
                               mean_text(tally)};
                  });
  }

  Table ranks() const {
    std::map<const Process*, Tally> present;
    for (const Process& process : trace.processes) present[&process] = summary.ranks[process.rank];
    return ranked({"Time per rank", {"rank", "host", "calls", "time", "share"}, 2}, present, top,
                  time_of, [this](const Process* process, const Tally& tally) {
                    return Row{figure(process->rank), process->host, figure(tally.calls),
                               time_text(tally.time), share_text(tally.time, summary.length)};
                  });
  }

  Table traffic() const {
    return ranked(
        {"Bytes per peer", {"from", "to", "transfers", "bytes"}, 2}, summary.traffic, top,
        [](const Traffic& traffic) { return traffic.bytes; },
        [](RankPair pair, const Traffic& traffic) {
          return Row{figure(first_of(pair)), figure(second_of(pair)), figure(traffic.transfers),
                     figure(traffic.bytes)};
        });
  }

  Table sizes() const {
    Table table{"Sizes", {"at least", "below", "transfers", "file reads", "file writes"}, 0};
    for (std::size_t index = 0; index < summary.sizes.size(); ++index) {
      const SizeClass& counts = summary.sizes[index];
      if (counts.transfers == 0 && counts.file_reads == 0 && counts.file_writes == 0) continue;
      table.rows.push_back({index == 0 ? "0 B" : power_of_two_text(index - 1),
                            power_of_two_text(index), figure(counts.transfers),
                            figure(counts.file_reads), figure(counts.file_writes)});
    }
    if (summary.files.empty()) {
      table.header.resize(3);
      for (Row& row : table.rows) row.resize(3);
    }
    return table;
  }

  Table waits() const {
    return ranked(
        {"Who waited for whom",
         {"rank", "waited for", "waits", "time", "notifications", "collectives", "passive"},
         2},
        summary.waits, top, [](const Waiting& waiting) { return waiting.total(); },
        [](RankPair pair, const Waiting& waiting) {
          return Row{figure(first_of(pair)),
                     second_of(pair) == kUnknownRank ? "unknown" : figure(second_of(pair)),
                     figure(waiting.count),
                     time_text(waiting.total()),
                     time_text(waiting.notifications),
                     time_text(waiting.collectives),
                     time_text(waiting.messages)};
        });
  }

  Table full_queues() const {
    return ranked(
        {"Full queues", {"rank", "queue", "refused posts"}, 2}, summary.full_queues, top,
        [](const Tally& tally) { return tally.calls; },
        [](const auto& queue, const Tally& tally) {
          return Row{figure(queue.first), figure(queue.second), figure(tally.calls)};
        });
  }

  Table files() const {
    return ranked(
        {"I/O per file",
         {"file", "opens", "reads", "bytes read", "writes", "bytes written", "other calls", "time"},
         1},
        summary.files, top, time_in, [this](std::uint64_t name, const FileUse& file) {
          return Row{trace.catalogue.names()[name], figure(file.opens.calls),
                     figure(file.reads.calls),      figure(file.reads.bytes),
                     figure(file.writes.calls),     figure(file.writes.bytes),
                     figure(file.others.calls),     time_text(time_in(file))};
        });
  }

  Table clocks() const {
    std::map<std::size_t, const AlignedClock*> others;
    for (std::size_t index = 1; index < trace.clocks.size() && !trace.is_summary(); ++index) {
      others[index] = &trace.clocks[index];
    }
    return ranked(
        {"Clocks, against that of " + trace.clocks.front().host, {"host", "moved by", "within"}, 1},
        others, top,
        [](const AlignedClock* aligned) { return aligned->uncertainty.value_or(INFINITY); },
        [](std::size_t, const AlignedClock* aligned) {
          return Row{aligned->host, time_text(aligned->clock.correction_at(0)),
                     aligned->uncertainty ? time_text(*aligned->uncertainty) : "unknown"};
        });
  }

  const Trace& trace;
  const Summary& summary;
  std::size_t top;
};

}  // namespace

std::string headline(const Trace& trace, const Summary& summary) {
  std::set<std::string_view> hosts;
  for (const Process& process : trace.processes) hosts.insert(process.host);
  std::uint64_t calls = 0;
  for (const Tally& rank : summary.ranks) calls += rank.calls;
  const bool is_whole = trace.processes.size() == trace.ranks;
  return text("{}: {}{} on {}, {}, {}{}", trace.processes.front().program,
              is_whole ? "" : text("{} of ", trace.processes.size()), counted(trace.ranks, "rank"),
              counted(hosts.size(), "host"), time_text(summary.length), counted(calls, "call"),
              trace.is_summary() ? ", counters only" : "");
}

std::vector<Table> make_tables(const Trace& trace, const Summary& summary, std::size_t top) {
  const TableMaker make{trace, summary, top};
  std::vector<Table> tables = {make.calls(),       make.regions(), make.ranks(),
                               make.traffic(),     make.sizes(),   make.waits(),
                               make.full_queues(), make.files(),   make.clocks()};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace gasket::trace
