#include "tools/trace/summary.h"

#include <algorithm>

#include "runtime/base/status.h"

namespace gasket::trace {
namespace {

SizeClass& size_class_of(const Event& event, Summary& summary) {
  return summary.sizes[size_class(event[Field::bytes] / event.calls)];
}

void count_transfer(const Event& event, Summary& summary) {
  if (event[Field::result] == std::uint64_t(Status::queue_full)) {
    summary.full_queues[{event.rank(), event[Field::queue]}].add(event);
  }
  if (!event.succeeded() || event[Field::peer] >= summary.ranks.size()) return;
  const auto peer = Rank(event[Field::peer]);
  Traffic& traffic = summary.traffic[event.role() == Role::get ? pair_of(peer, event.rank())
                                                               : pair_of(event.rank(), peer)];
  traffic.transfers += event.calls;
  traffic.bytes += event[Field::bytes];
  size_class_of(event, summary).transfers += event.calls;
}

void count_file_use(const Event& event, Summary& summary) {
  FileUse& file = summary.files[event[Field::name]];
  const bool moves_data = event.succeeded() && event.kind->has(Field::bytes);
  if (event.role() == Role::file_read && moves_data) {
    file.reads.add(event);
    size_class_of(event, summary).file_reads += event.calls;
  } else if (event.role() == Role::file_write && moves_data) {
    file.writes.add(event);
    size_class_of(event, summary).file_writes += event.calls;
  } else {
    (event.role() == Role::file_open && event.succeeded() ? file.opens : file.others).add(event);
  }
}

void count_event(const Event& event, Summary& summary) {
  ++summary.records[event.thread->index];
  summary.length = std::max(summary.length, event.end);
  switch (event.role()) {
    case Role::region_begin:
      return;
    case Role::region_end:
      summary.regions[event[Field::name]].add(event);
      return;
    case Role::put:
    case Role::get:
    case Role::atomic:
    case Role::send:
      count_transfer(event, summary);
      break;
    case Role::file:
    case Role::file_open:
    case Role::file_close:
    case Role::file_read:
    case Role::file_write:
      count_file_use(event, summary);
      break;
    default:
      break;
  }
  summary.calls[event.kind->index].add(event);
  summary.ranks[event.rank()].add(event);
}

}  // namespace

void Tally::add(const Event& event) {
  calls += event.calls;
  time += event.duration;
  if (event.succeeded()) {
    bytes += event[Field::bytes];
  } else {
    unsuccessful += event.calls;
  }
}

Summary summarise(Trace& trace, const ArrowListener& listener) {
  Summary summary;
  summary.records.resize(trace.threads.size());
  summary.ranks.resize(trace.ranks);
  WaitAnalysis waits(trace, listener);
  Merge merge(trace, trace.threads);
  while (const Event* event = merge.next()) {
    count_event(*event, summary);
    waits.add(*event);
  }
  summary.waits = waits.finish();
  return summary;
}

}  // namespace gasket::trace
