// One page with its data inside. Its size has a bound, whatever the size of the trace.
#include <algorithm>
#include <cmath>

#include "tools/trace/formats.h"
#include "tools/trace/output.h"
#include "tools/trace/tables.h"

namespace gasket::trace {
namespace {

constexpr std::string_view kPage =
#include "tools/trace/page.inc"
    ;
constexpr std::string_view kDataMark = "/*DATA*/";

constexpr std::size_t kMatrixSide = 64;
constexpr std::size_t kShownThreads = 64;
constexpr std::size_t kShownRegionDepths = 3;
constexpr std::size_t kSlicesInPage = 16000;
constexpr std::size_t kMaxArrows = 4000;
constexpr std::size_t kMaxLabels = 1000;
constexpr std::size_t kLongestLabel = 200;
constexpr std::size_t kShownProblems = 100;

template <typename Items, typename Encode>
std::string json_list(const Items& items, Encode encode) {
  std::vector<std::string> parts;
  parts.reserve(std::size(items));
  for (const auto& item : items) parts.push_back(encode(item));
  return '[' + join(parts, ",") + ']';
}

std::string json_row(const Row& row) { return json_list(row, json_string); }

std::string json_table(const Table& table) {
  return text(R"({{"title":{},"header":{},"textColumns":{},"rows":{},"leftOut":{}}})",
              json_string(table.title), json_row(table.header), table.text_columns,
              json_list(table.rows, json_row), table.rows_left_out);
}

// Of a large job, each cell sums a block of ranks.
std::string json_matrix(const Trace& trace, const Summary& summary) {
  const std::size_t block = (trace.ranks + kMatrixSide - 1) / kMatrixSide;
  const std::size_t side = (trace.ranks + block - 1) / block;
  const auto cell = [&](RankPair pair) {
    return first_of(pair) / block * side + second_of(pair) / block;
  };
  std::vector<double> bytes(side * side);
  std::vector<double> transfers(side * side);
  std::vector<double> waiting(side * side);
  for (const auto& [pair, traffic] : summary.traffic) {
    bytes[cell(pair)] += double(traffic.bytes);
    transfers[cell(pair)] += double(traffic.transfers);
  }
  for (const auto& [pair, waits] : summary.waits) {
    if (second_of(pair) != kUnknownRank) waiting[cell(pair)] += waits.total();
  }
  const auto whole = [](double value) { return text("{:.0f}", value); };
  return text(R"({{"ranks":{},"block":{},"side":{},"bytes":{},"transfers":{},"waiting":{}}})",
              trace.ranks, block, side, json_list(bytes, whole), json_list(transfers, whole),
              json_list(waiting, whole));
}

// The names and roles that slices refer to by number.
class Labels {
 public:
  std::size_t index_of(std::string_view name, Role role) {
    if (encoded_.size() >= kMaxLabels && !indices_.contains({name, role})) name = "(others)";
    const auto [known, is_new] = indices_.try_emplace({name, role}, encoded_.size());
    if (is_new) {
      encoded_.push_back(
          text(R"([{},"{}"])", json_string(name.substr(0, kLongestLabel)), name_of(role)));
    }
    return known->second;
  }

  std::string json() const { return '[' + join(encoded_, ",") + ']'; }

 private:
  std::map<std::pair<std::string_view, Role>, std::size_t> indices_;
  std::vector<std::string> encoded_;
};

// One row of slices. Events that are shorter than `resolution` merge with their neighbours, under
// the name that took most of the time.
class Track {
 public:
  Track(Labels& labels, Nanoseconds resolution) : labels_(&labels), resolution_(resolution) {}

  bool is_empty() const { return slices_.empty() && pending_.empty(); }

  void add(const Event& event, const std::string& name) {
    const bool is_long = event.end - event.start >= resolution_;
    if (is_long || event.start - start_ >= resolution_) flush();
    if (pending_.empty()) start_ = event.start;
    end_ = event.end;
    calls_ += event.calls;
    bytes_ += event.succeeded() ? event[Field::bytes] : 0;
    const bool has_peer = is_long && event.kind->has(Field::peer) && event.succeeded();
    peer_ = has_peer ? std::int64_t(event[Field::peer]) : -1;
    pending_[{&name, event.role()}] += event.duration;
    if (is_long) flush();
  }

  std::string json() {
    flush();
    return '[' + join(slices_, ",") + ']';
  }

 private:
  using Label = std::pair<const std::string*, Role>;

  void flush() {
    if (pending_.empty()) return;
    Nanoseconds busy = 0;
    for (const auto& [label, time] : pending_) busy += time;
    const auto [name, role] =
        std::ranges::max_element(pending_, {}, &decltype(pending_)::value_type::second)->first;
    slices_.push_back(text("{:.0f},{:.0f},{:.0f},{},{},{},{},{}", start_, end_ - start_, busy,
                           labels_->index_of(*name, role), pending_.size(), calls_, bytes_, peer_));
    pending_.clear();
    calls_ = bytes_ = 0;
  }

  Labels* labels_;
  Nanoseconds resolution_;
  std::vector<std::string> slices_;
  std::map<Label, Nanoseconds> pending_;
  Nanoseconds start_ = 0;
  Nanoseconds end_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t bytes_ = 0;
  std::int64_t peer_ = -1;
};

std::string json_thread(Trace& trace, const Thread& thread, Nanoseconds resolution,
                        Labels& labels) {
  Track calls(labels, resolution);
  std::vector<Track> regions(kShownRegionDepths, Track(labels, kShownRegionDepths * resolution));
  Cursor cursor(trace, thread);
  while (const Event* event = cursor.next()) {
    if (event->role() == Role::region_end) {
      if (event->depth >= regions.size()) continue;
      regions[event->depth].add(*event, trace.catalogue.names()[(*event)[Field::name]]);
    } else if (event->role() != Role::region_begin) {
      calls.add(*event, event->kind->name);
    }
  }
  std::vector<std::string> depths;
  for (Track& track : regions) {
    if (!track.is_empty()) depths.push_back(track.json());
  }
  return text(R"({{"index":{},"rank":{},"thread":{},"calls":{},"regions":[{}]}})", thread.index,
              thread.process->rank, thread.number, calls.json(), join(depths, ","));
}

std::string json_timeline(Trace& trace, const Summary& summary,
                          const std::vector<std::string>& arrows) {
  std::vector<const Thread*> timed;
  for (const Thread& thread : trace.threads) {
    if (!thread.process->is_summary && summary.records[thread.index] > 0) timed.push_back(&thread);
  }
  const std::size_t shown = std::min(timed.size(), kShownThreads);
  Labels labels;
  std::vector<std::string> rows;
  Nanoseconds coarsest = 0;
  for (std::size_t row = 0; row < shown; ++row) {
    const Thread& thread = *timed[row * timed.size() / shown];
    const std::size_t budget = kSlicesInPage / shown;
    const Nanoseconds resolution =
        summary.records[thread.index] <= budget ? 0 : 1 + 2 * summary.length / double(budget);
    coarsest = std::max(coarsest, resolution);
    rows.push_back(json_thread(trace, thread, resolution, labels));
  }
  return text(
      R"({{"length":{:.0f},"resolution":{:.0f},"threads":{},"labels":{},"arrows":{},"rows":[{}]}})",
      summary.length, coarsest, timed.size(), labels.json(),
      arrows.size() > kMaxArrows ? "null" : '[' + join(arrows, ",") + ']', join(rows, ",\n"));
}

}  // namespace

void write_html(Trace& trace, const Request& request) {
  Output out(request.path);
  std::vector<std::string> arrows;
  const Summary summary = summarise(trace, [&arrows](const Moment& from, const Moment& to) {
    if (arrows.size() > kMaxArrows) return;
    arrows.push_back(
        text("[{},{:.0f},{},{:.0f}]", from.thread->index, from.time, to.thread->index, to.time));
  });
  const std::string timeline = json_timeline(trace, summary, arrows);
  Row problems = trace.problems;
  if (problems.size() > kShownProblems) {
    problems.resize(kShownProblems);
    problems.push_back(text("and {} more", trace.problems.size() - kShownProblems));
  }

  const std::size_t mark = kPage.find(kDataMark);
  out.write(kPage.substr(0, mark));
  out.print(R"({{"headline":{},"problems":{},"tables":{},"matrix":{},"timeline":{}}})",
            json_string(headline(trace, summary)), json_row(problems),
            json_list(make_tables(trace, summary, request.top), json_table),
            json_matrix(trace, summary), timeline);
  out.write(kPage.substr(mark + kDataMark.size()));
  out.close();
}

}  // namespace gasket::trace
