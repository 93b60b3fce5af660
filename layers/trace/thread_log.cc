#include "layers/trace/thread_log.h"

#include <algorithm>
#include <cstring>

namespace gasket::trace {
namespace {

constexpr FieldDescriptor kPendingFields[] = {{name_of(Field::time), Encoding::word},
                                              {name_of(Field::name), Encoding::word}};

constexpr FieldDescriptor kRunFields[] = {{name_of(Field::run_calls), Encoding::word},
                                          {name_of(Field::run_duration), Encoding::word},
                                          {name_of(Field::run_span), Encoding::word},
                                          {name_of(Field::run_bytes), Encoding::word}};

// The fields of a run record. Until the run ends, only their owner thread stores to them.
struct [[gnu::packed, gnu::may_alias]] RunCounters {
  std::uint64_t calls;
  std::uint64_t duration;
  std::uint64_t span;
  std::uint64_t bytes;
};

// Calls fold if all that a summary tells apart is equal. These are those fields' places in a key.
constexpr auto kKeyWeights = [] {
  std::array<std::uint64_t, kFieldCount> weights{};
  weights[std::size_t(Field::queue)] = weights[std::size_t(Field::group)] = 1ULL << 24;
  weights[std::size_t(Field::segment)] = 1ULL << 32;
  weights[std::size_t(Field::peer)] = weights[std::size_t(Field::name)] = 1ULL << 40;
  return weights;
}();

// A thread may move to a core whose counter is a few ticks behind.
std::uint64_t ticks_between(std::uint64_t start, std::uint64_t end) {
  return end > start ? end - start : 0;
}

}  // namespace

ThreadLog::ThreadLog(TraceFile& file, Notes& notes, std::uint32_t thread, bool summary)
    : writer_(file, thread, summary),
      run_tag_(notes.describe("run", Role::run, kRunFields)),
      summary_(summary) {
  const std::uint8_t tag = notes.describe("pending", Role::pending, kPendingFields);
  std::uint8_t* const fields = writer_.begin_record(1 + sizeof(Pending));
  pending_ = reinterpret_cast<Pending*>(fields);
  writer_.end_record(tag, fields + sizeof(Pending));
}

inline std::uint8_t* ThreadLog::encode(std::uint8_t* out, const Entry& entry) {
  out = put_number(out, zigzag(entry.start - std::exchange(previous_start_, entry.start)));
  out = put_number(out, ticks_between(entry.start, entry.end));
  out = put_number(out, zigzag(std::int64_t(entry.result)));
  for (const Item& item : entry.items) {
    out = put_number(out, is_signed(item.field) ? zigzag(item.value) : item.value);
  }
  return out;
}

void ThreadLog::append(const Entry& entry) {
  runs_.clear();
  writer_.end_record(entry.tag, encode(writer_.begin_record(kMaxEventBytes), entry));
}

void ThreadLog::fold(const Entry& entry) {
  std::uint64_t key = entry.tag | std::min(unsigned(entry.result) + 1, 255U) << 8;
  std::uint64_t bytes = 0;
  for (const Item& item : entry.items) {
    key += item.value * kKeyWeights[std::size_t(item.field)];
    if (item.field == Field::bytes) bytes = item.value;
  }
  key += size_class(bytes) << 16;

  const std::uint64_t duration = ticks_between(entry.start, entry.end);
  if (const RunTable::Run* run = runs_.find(key)) {
    auto& counters = *reinterpret_cast<RunCounters*>(run->counters);
    counters = {counters.calls + 1, counters.duration + duration,
                ticks_between(run->start, entry.end), counters.bytes + bytes};
    return;
  }

  if (!summary_ && !writer_.has_room(kMaxEventBytes)) runs_.clear();  // their block goes away
  std::uint8_t* const counters = writer_.begin_record(kMaxEventBytes);
  *reinterpret_cast<RunCounters*>(counters) = {1, duration, duration, bytes};
  std::uint8_t* const call = counters + sizeof(RunCounters);
  *call = entry.tag;
  writer_.end_record(run_tag_, encode(call + 1, entry));
  runs_.insert(key, {counters, entry.start});
}

}  // namespace gasket::trace
