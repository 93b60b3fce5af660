#include "tools/trace/alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/trace/events.h"

namespace gasket::trace {
namespace {

// Clocks drift apart, so one correction holds for this long at most.
constexpr Nanoseconds kLongestStretch = 1e9;
// Bounds that are wider than this say less than a neighbouring stretch or a wall clock does.
constexpr Nanoseconds kTightBounds = 100e3;
constexpr std::size_t kMaxMeetingsOfKind = 1 << 17;

// One rank's part in a collective that synchronises the whole job.
struct Meeting {
  std::uint64_t sequence;
  Nanoseconds entered;
  Nanoseconds left;
};

template <typename Visitor>
void for_each_meeting(Trace& trace, const Process& process, Visitor visit) {
  const auto first = std::ranges::lower_bound(trace.threads, &process, {}, &Thread::process);
  Merge merge(trace, {first, process.threads.size()});
  while (const Event* event = merge.next()) {
    const bool synchronises = event->role() == Role::barrier || event->role() == Role::file_open;
    if (synchronises && event->succeeded() && (*event)[Field::team] == 0 &&
        (*event)[Field::members] == trace.ranks && event->entered <= event->end) {
      visit(event->kind, Meeting{(*event)[Field::sequence], event->entered, event->end});
    }
  }
}

// The reference's meetings of one kind. Of very many, it keeps an even sample.
class MeetingSample {
 public:
  void add(const Meeting& meeting) {
    if (meeting.sequence % stride_ != 0) return;
    if (!meetings_.empty() && meeting.sequence <= meetings_.back().sequence) return;
    meetings_.push_back(meeting);
    if (meetings_.size() < kMaxMeetingsOfKind) return;
    stride_ *= 2;
    std::erase_if(meetings_, [this](const Meeting& kept) { return kept.sequence % stride_ != 0; });
  }

  const Meeting* find(std::uint64_t sequence) const {
    const auto found = std::ranges::lower_bound(meetings_, sequence, {}, &Meeting::sequence);
    return found != meetings_.end() && found->sequence == sequence ? &*found : nullptr;
  }

 private:
  std::vector<Meeting> meetings_;
  std::uint64_t stride_ = 1;
};

// What some successive meetings say about the amount to add to a host's times.
struct Stretch {
  Stretch(const Meeting& reference, const Meeting& own)
      : begin(own.left),
        end(own.left),
        least(reference.entered - own.left),
        most(reference.left - own.entered),
        guess(reference.left - own.left),
        guess_width(width()) {}

  Nanoseconds width() const { return most - least; }
  Nanoseconds nearest_to(Nanoseconds amount) const {
    return std::min(std::max(amount, least), most);
  }

  bool absorb(const Stretch& later) {
    if (later.end - begin > kLongestStretch || later.least > most || later.most < least) {
      return false;
    }
    end = later.end;
    least = std::max(least, later.least);
    most = std::min(most, later.most);
    if (later.guess_width < guess_width) {
      guess = later.guess;
      guess_width = later.guess_width;
    }
    return true;
  }

  Nanoseconds begin;
  Nanoseconds end;
  Nanoseconds least;
  Nanoseconds most;
  Nanoseconds guess;  // that both left the shortest meeting at once
  Nanoseconds guess_width;
};

// Starts from the stretch with the shortest meeting, and works outwards. That meeting also gives
// the uncertainty: a stretch's own bounds are narrowed by drift as much as by knowledge.
void correct_clock(const std::vector<Stretch>& stretches, AlignedClock& aligned) {
  std::vector<HostClock::Correction> corrections(2 * stretches.size());
  const auto settle = [&](std::size_t index, Nanoseconds fallback) {
    const Stretch& stretch = stretches[index];
    const Nanoseconds amount =
        stretch.nearest_to(stretch.width() <= kTightBounds ? stretch.guess : fallback);
    corrections[2 * index] = {stretch.begin, amount};
    corrections[2 * index + 1] = {stretch.end, amount};
    return amount;
  };

  const auto best = std::ranges::min_element(stretches, {}, &Stretch::guess_width);
  const auto anchor = std::size_t(best - stretches.begin());
  const bool wall_clock_fits = best->nearest_to(0) == 0;
  const Nanoseconds anchored = settle(anchor, wall_clock_fits ? 0 : best->guess);
  Nanoseconds amount = anchored;
  for (std::size_t index = anchor; index-- > 0;) amount = settle(index, amount);
  amount = anchored;
  for (std::size_t index = anchor + 1; index < stretches.size(); ++index) {
    amount = settle(index, amount);
  }

  std::ranges::stable_sort(corrections, {}, &HostClock::Correction::at);
  aligned.clock.correct(std::move(corrections));
  aligned.uncertainty = best->guess_width;
}

// Returns the lowest rank of each clock. Afterwards no time is negative.
std::vector<const Process*> gather_clocks(Trace& trace) {
  std::vector<const Process*> representatives;
  std::map<std::string, std::size_t> indices;
  std::uint64_t earliest = UINT64_MAX;
  for (Process& process : trace.processes) {
    const auto [known, is_new] = indices.emplace(process.clock_identity, trace.clocks.size());
    if (is_new) {
      trace.clocks.push_back({process.host, {}, {}});
      representatives.push_back(&process);
    }
    process.clock = known->second;
    trace.clocks[process.clock].clock.add(process.readings);
    earliest = std::min(earliest, process.readings.first().wall);
  }
  for (AlignedClock& aligned : trace.clocks) aligned.clock.set_origin(earliest);
  return representatives;
}

void start_at_zero(Trace& trace) {
  Nanoseconds start = std::numeric_limits<Nanoseconds>::infinity();
  for (const AlignedClock& aligned : trace.clocks) {
    start = std::min(start, aligned.clock.time_of(aligned.clock.first().ticks));
  }
  for (AlignedClock& aligned : trace.clocks) aligned.clock.shift(-start);
}

}  // namespace

void align_clocks(Trace& trace) {
  const std::vector<const Process*> representatives = gather_clocks(trace);
  trace.clocks.front().uncertainty = 0;
  if (representatives.size() > 1 && !representatives.front()->is_summary) {
    std::map<const Kind*, MeetingSample> reference;
    for_each_meeting(
        trace, *representatives.front(),
        [&](const Kind* kind, const Meeting& meeting) { reference[kind].add(meeting); });
    for (const Process* process : std::span(representatives).subspan(1)) {
      if (process->is_summary) continue;
      std::vector<Stretch> stretches;
      for_each_meeting(trace, *process, [&](const Kind* kind, const Meeting& own) {
        const Meeting* other = reference[kind].find(own.sequence);
        if (other == nullptr) return;
        const Stretch stretch(*other, own);
        if (stretches.empty() || !stretches.back().absorb(stretch)) stretches.push_back(stretch);
      });
      if (!stretches.empty()) correct_clock(stretches, trace.clocks[process->clock]);
    }
  }
  start_at_zero(trace);
  trace.is_aligned = true;
}

}  // namespace gasket::trace
