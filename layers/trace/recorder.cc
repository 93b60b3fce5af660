#include "layers/trace/recorder.h"

#include <algorithm>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

std::string file_stem(const Placement& placement) {
  std::string host = host_name();
  std::replace(host.begin(), host.end(), '/', '_');
  return text("rank-{}.{}.{}", placement.rank, host, ::getpid());
}

}  // namespace

Recorder::Recorder(const Placement& placement) : file_(trace_folder(), file_stem(placement)) {
  notes_.write("process", {{"host", host_name()},
                           {"pid", std::uint64_t(process_)},
                           {"program", program_invocation_short_name},
                           {"job", job_identity()},
                           {"clock", clock_identity()},
                           {"mode", summary_ ? "summary" : "events"}});
  note_clock();
  note_rank(placement.rank, placement.ranks);
  note_clock();
}

std::uint8_t Recorder::describe(std::string_view call, Role role, Items items) {
  std::vector<FieldDescriptor> fields = {{name_of(Field::time), Encoding::difference},
                                         {name_of(Field::duration), Encoding::number},
                                         {name_of(Field::result), Encoding::signed_number}};
  for (const Item& item : items) {
    fields.push_back(
        {name_of(item.field), is_signed(item.field) ? Encoding::signed_number : Encoding::number});
  }
  const std::lock_guard lock(mutex_);
  return notes_.describe(call, role, fields);
}

std::uint64_t Recorder::name_id(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return notes_.name_id(name);
}

void Recorder::note_rank(std::uint64_t rank, std::uint64_t ranks) {
  const std::lock_guard lock(mutex_);
  ranks_ = ranks;
  notes_.write("rank", {{"rank", rank}, {"ranks", ranks}});
}

void Recorder::note_stop(std::string_view reason) {
  const std::lock_guard lock(mutex_);
  notes_.write("stop", {{"reason", reason}});
}

void Recorder::note_exit() {
  if (::getpid() != process_) return;  // a child that was made without fork's handlers
  const std::lock_guard lock(mutex_);
  note_clock();
  notes_.write("exit", {{"file_size", file_.size()}});
}

ThreadLog& Recorder::borrow_log() {
  const std::lock_guard lock(mutex_);
  if (!idle_logs_.empty()) {
    ThreadLog& log = *idle_logs_.back();
    idle_logs_.pop_back();
    return log;
  }
  if (logs_.size() == kMaxThreads) {
    throw Error(Status::error, text("more than {} threads make calls at once", kMaxThreads));
  }
  return logs_.emplace_back(file_, notes_, std::uint32_t(logs_.size() + 1), summary_);
}

void Recorder::return_log(ThreadLog& log) {
  log.regions.clear();
  log.regions_too_deep = 0;
  const std::lock_guard lock(mutex_);
  idle_logs_.push_back(&log);
}

void Recorder::note_clock() {
  // The quickest of a few readings, since the thread may be interrupted in one.
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t now = 0;
  std::uint64_t steady = 0;
  std::uint64_t wall = 0;
  for (int reading = 0; reading < 4; ++reading) {
    const std::uint64_t before = ticks();
    const std::uint64_t steady_now = nanoseconds_of(CLOCK_MONOTONIC);
    const std::uint64_t wall_now = nanoseconds_of(CLOCK_REALTIME);
    if (const std::uint64_t taken = ticks() - before; taken < shortest) {
      shortest = taken;
      now = before;
      steady = steady_now;
      wall = wall_now;
    }
  }
  notes_.write("clock", {{"ticks", now}, {"steady", steady}, {"wall", wall}});
  next_clock_note_ = now + (now - first_ticks_);
}

}  // namespace gasket::trace
