#include "tools/trace/events.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

constexpr std::size_t kSmallestWindow = 2 * kMaxEventBytes;
constexpr std::size_t kAllWindows = 32 << 20;

// About 30 years. Damaged times stay within what the outputs' integers hold.
constexpr Nanoseconds kLatestTime = 1e18;

Nanoseconds turn_of(const Event& event) {
  const Role role = event.role();
  const bool waits = role == Role::await || role == Role::reset || role == Role::barrier ||
                     role == Role::collective || role == Role::region_end;
  return waits && event.succeeded() && event.calls == 1 ? event.end : event.start;
}

}  // namespace

Cursor::Cursor(Trace& trace, const Thread& thread, std::size_t window_size)
    : trace_(&trace),
      clock_(&trace.clocks[thread.process->clock].clock),
      blocks_(thread.process->threads.at(thread.number)),
      window_size_(window_size) {
  event_.thread = &thread;
}

const Event* Cursor::next() {
  try {
    while (read_record()) {
      if (event_.role() == Role::pending) {
        report_pending();
        continue;
      }
      if (event_.role() == Role::region_end && !event_.thread->process->is_summary) {
        if (regions_.empty()) continue;
        close_region(clock_->time_of(event_[Field::time] + event_[Field::duration]));
        return &event_;
      }
      set_times();
      add_attempts();
      event_.depth = regions_.size();
      if (event_.role() == Role::region_begin) {
        if (regions_.size() == kMaxRegionDepth) throw_damage("regions are nested too deeply");
        regions_.push_back({event_[Field::name], event_.start});
        reached_ = event_.end = event_.start;
      }
      return &event_;
    }
  } catch (const Error& error) {
    const Process& process = *event_.thread->process;
    if (process.flaw.empty()) {
      trace_->report(text("{} (rank {}): damaged: {} in thread {}", process.path, process.rank,
                          error.what(), event_.thread->number));
    }
    blocks_ = {};
    unread_.size = 0;
    decoder_ = {};
  }
  if (regions_.empty()) return nullptr;
  event_.kind = &trace_->catalogue.add_kind({.name = "region_end", .role = Role::region_end});
  close_region(reached_);
  return &event_;
}

bool Cursor::read_record() {
  while (fill_window()) {
    const std::uint8_t tag = decoder_.byte();
    if (tag == kEndOfBlockTag) {
      unread_.size = 0;
      decoder_ = {};
      continue;
    }
    event_.values = {};
    event_.calls = 1;
    decode(tag);
    if (event_.role() == Role::run) {
      decode(decoder_.byte());
      if (event_.role() == Role::run || event_[Field::run_calls] == 0) {
        throw_damage("a run counts no call");
      }
      event_.calls = event_[Field::run_calls];
      event_.values[std::size_t(Field::bytes)] = event_[Field::run_bytes];
    }
    const std::vector<std::uint32_t>& names = event_.thread->process->names;
    std::uint64_t& name = event_.values[std::size_t(Field::name)];
    name = name < names.size() ? names[name] : 0;
    return true;
  }
  return false;
}

// Afterwards the window holds a whole record or the rest of its block.
bool Cursor::fill_window() {
  if (decoder_.left() >= kMaxEventBytes) return true;
  while (decoder_.left() == 0 && unread_.size == 0) {
    if (blocks_.empty()) return false;
    unread_ = blocks_.front();
    blocks_ = blocks_.subspan(1);
  }
  if (unread_.size == 0) return true;

  const std::size_t kept = decoder_.left();
  const auto fresh = std::uint32_t(std::min<std::size_t>(unread_.size, window_size_ - kept));
  window_.resize(kept + fresh);
  InputFile(event_.thread->process->path).read(unread_.offset - kept, window_.data(), kept + fresh);
  unread_ = {unread_.offset + fresh, unread_.size - fresh};
  decoder_ = Decoder(window_);
  return true;
}

void Cursor::decode(std::uint8_t tag) {
  const std::vector<const Kind*>& kinds = event_.thread->process->kinds;
  if (tag >= kinds.size() || kinds[tag] == nullptr || kinds[tag]->role == Role::note) {
    throw_damage("a record has no descriptor");
  }
  event_.kind = kinds[tag];
  for (const Kind::Column& column : event_.kind->columns) {
    std::uint64_t value = decoder_.value(column.encoding);
    if (column.encoding == Encoding::difference) value = previous_[column.place] += value;
    event_.values[column.place] = value;
  }
}

// Times are final only after the clocks' alignment, which reads events too.
void Cursor::report_pending() {
  if (event_[Field::name] == 0 || !trace_->is_aligned) return;
  trace_->report(text("rank {} ends inside {}, which its thread {} entered at {:.6f} s",
                      event_.rank(), trace_->catalogue.names()[event_[Field::name]],
                      event_.thread->number, clock_->time_of(event_[Field::time]) / 1e9));
}

void Cursor::set_times() {
  const bool is_run = event_[Field::run_calls] != 0;
  const std::uint64_t ticks = event_[Field::time];
  const std::uint64_t span = event_[is_run ? Field::run_span : Field::duration];
  event_.duration = clock_->length_of(event_[is_run ? Field::run_duration : Field::duration]);

  // Runs of different polls may alternate. Each then shows after the one that began before it.
  const Nanoseconds start = clock_->time_of(ticks);
  event_.start = std::clamp(start, reached_, kLatestTime);
  event_.end = std::clamp(clock_->time_of(ticks + span), event_.start, kLatestTime);
  event_.entered = start - clock_->length_of(event_[Field::earlier]);
  reached_ = event_.end;
}

void Cursor::add_attempts() {
  event_.waited = event_.duration;
  const auto earlier = std::find_if(attempts_.begin(), attempts_.end(), [this](const auto& entry) {
    return entry.first == event_.kind;
  });
  if (earlier != attempts_.end()) {
    event_.waited += earlier->second;
    attempts_.erase(earlier);
  }
  const bool found_nothing = event_.role() == Role::reset && event_[Field::value] == 0;
  if (!event_.succeeded() || found_nothing) attempts_.emplace_back(event_.kind, event_.waited);
}

void Cursor::close_region(Nanoseconds end) {
  event_.values = {};
  event_.values[std::size_t(Field::name)] = regions_.back().name;
  event_.calls = 1;
  event_.start = regions_.back().start;
  event_.end = reached_ = std::clamp(end, reached_, kLatestTime);
  event_.duration = event_.end - event_.start;
  regions_.pop_back();
  event_.depth = regions_.size();
}

Merge::Merge(Trace& trace, std::span<const Thread> threads) : current_(threads.size()) {
  cursors_.reserve(threads.size());
  for (const Thread& thread : threads) {
    const std::size_t window =
        std::clamp(kAllWindows / threads.size(), kSmallestWindow, Cursor::kLargestWindow);
    if (const Event* first = cursors_.emplace_back(trace, thread, window).next()) {
      turns_.emplace(turn_of(*first), cursors_.size() - 1);
    }
  }
}

const Event* Merge::next() {
  if (current_ < cursors_.size()) {
    if (const Event* event = cursors_[current_].next()) {
      const Turn turn(turn_of(*event), current_);
      if (turns_.empty() || turn < turns_.top()) return event;
      turns_.push(turn);
    }
  }
  if (turns_.empty()) return nullptr;
  current_ = turns_.top().second;
  turns_.pop();
  return &cursors_[current_].current();
}

}  // namespace gasket::trace
