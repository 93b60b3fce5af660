#include "tools/trace/waits.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

constexpr std::size_t kMaxSlots = 1 << 20;
// A member that is missing or paused never arrives, so instances cannot stay open for ever.
constexpr std::size_t kMaxOpenInstances = 64;
constexpr Nanoseconds kLargestTolerance = 1e6;

std::uint64_t slot_key(Rank owner, std::uint64_t segment, std::uint64_t notification) {
  return std::uint64_t(owner) << 40 | (segment & 0xff) << 32 | std::uint32_t(notification);
}

}  // namespace

void WaitAnalysis::add(const Event& event) {
  if (!event.succeeded() || event.thread->process->is_summary) return;
  const Role role = event.role();
  const bool has_peer = event.kind->has(Field::peer) && event[Field::peer] < trace_.ranks;
  if (event.notifies() && has_peer) {
    add_post(event);
  } else if ((role == Role::await && event[Field::items] > 0) ||
             (role == Role::reset && event[Field::value] != 0)) {
    add_sighting(event);
  } else if ((role == Role::send || role == Role::receive) && has_peer) {
    blame(event.rank(), Rank(event[Field::peer]), &Waiting::messages, event.waited);
  } else if (role == Role::collective && has_peer && event[Field::peer] != event.rank()) {
    blame(event.rank(), Rank(event[Field::peer]), &Waiting::collectives, event.waited);
  } else if (event[Field::members] > 1) {
    add_arrival(event);
  }
}

std::unordered_map<RankPair, Waiting> WaitAnalysis::finish() {
  for (auto& [key, slot] : slots_) give_up_orphan(slot);
  for (const auto& [series, instances] : collectives_) {
    for (const auto& [sequence, arrivals] : instances) settle(arrivals);
  }
  if (has_overflowed_) {
    trace_.report(
        text("more than {} notifications were set at once; the others have no sender", kMaxSlots));
  }
  return std::move(waits_);
}

WaitAnalysis::Slot* WaitAnalysis::slot_of(Rank owner, std::uint64_t segment,
                                          std::uint64_t notification) {
  const std::uint64_t key = slot_key(owner, segment, notification);
  if (slots_.size() < kMaxSlots || slots_.contains(key)) return &slots_[key];
  has_overflowed_ = true;
  return nullptr;
}

void WaitAnalysis::add_post(const Event& event) {
  const Rank owner = event.role() == Role::get ? event.rank() : Rank(event[Field::peer]);
  Slot* const slot = slot_of(owner, event[Field::notified_segment], event[Field::notification]);
  if (slot == nullptr) return;
  const Moment post{event.thread, event.start, event.start};
  if (const std::optional<Sighting> orphan = slot->orphan) {
    const Moment& seen = orphan->end;
    if (slot->is_seen || post.time - seen.time < clock_tolerance(*post.thread, *seen.thread)) {
      slot->orphan.reset();
      link(post, *orphan);
      return;
    }
    give_up_orphan(*slot);
  }
  (slot->first.thread == nullptr && !slot->is_seen ? slot->first : slot->last) = post;
}

void WaitAnalysis::add_sighting(const Event& event) {
  Slot* const slot = slot_of(event.rank(), event[Field::segment], event[Field::notification]);
  if (slot == nullptr) {
    if (event.role() == Role::await) {
      blame(event.rank(), kUnknownRank, &Waiting::notifications, event.waited);
    }
    return;
  }
  if (!std::exchange(slot->is_seen, true)) {
    const Sighting sighting{{event.thread, event.end, event.start}, event.waited};
    const Moment& post = slot->first.thread != nullptr ? slot->first : slot->spare;
    if (post.thread != nullptr) {
      link(post, sighting);
    } else {
      give_up_orphan(*slot);
      slot->orphan = sighting;
    }
  }
  if (event.role() != Role::reset) return;
  *slot = {{}, {}, slot->last, slot->orphan};
  if (slot->spare.thread == nullptr && !slot->orphan) {
    slots_.erase(slot_key(event.rank(), event[Field::segment], event[Field::notification]));
  }
}

void WaitAnalysis::link(const Moment& post, const Sighting& sighting) {
  blame(sighting.end.thread->process->rank, post.thread->process->rank, &Waiting::notifications,
        sighting.waited);
  if (listener_) listener_(post, sighting.end);
}

void WaitAnalysis::give_up_orphan(Slot& slot) {
  if (const std::optional<Sighting> orphan = std::exchange(slot.orphan, std::nullopt)) {
    blame(orphan->end.thread->process->rank, kUnknownRank, &Waiting::notifications, orphan->waited);
  }
}

Nanoseconds WaitAnalysis::clock_tolerance(const Thread& one, const Thread& other) const {
  if (one.process->clock == other.process->clock) return 0;
  const auto uncertainty = [this](const Thread& thread) {
    return trace_.clocks[thread.process->clock].uncertainty.value_or(kLargestTolerance);
  };
  return std::min(uncertainty(one) + uncertainty(other), kLargestTolerance);
}

void WaitAnalysis::add_arrival(const Event& event) {
  const auto series = collectives_.try_emplace({event.kind, event[Field::team]}).first;
  Instances& instances = series->second;
  auto instance = instances.try_emplace(event[Field::sequence]).first;
  instance->second.push_back({event.rank(), event.entered, event.end, event.waited});
  if (instance->second.size() < event[Field::members]) {
    if (instances.size() <= kMaxOpenInstances) return;
    instance = instances.begin();
  }
  settle(instance->second);
  instances.erase(instance);
  if (instances.empty()) collectives_.erase(series);
}

// A member waits for the last one from its own entry until that one's.
void WaitAnalysis::settle(const std::vector<Arrival>& arrivals) {
  const Arrival& last = *std::ranges::max_element(arrivals, {}, &Arrival::entered);
  for (const Arrival& arrival : arrivals) {
    if (arrival.rank == last.rank || arrival.left < last.entered) continue;
    blame(arrival.rank, last.rank, &Waiting::collectives,
          std::min(last.entered - arrival.entered, arrival.waited));
  }
}

void WaitAnalysis::blame(Rank waiter, Rank awaited, Nanoseconds Waiting::* cause,
                         Nanoseconds time) {
  Waiting& waiting = waits_[pair_of(waiter, awaited)];
  ++waiting.count;
  waiting.*cause += time;
}

}  // namespace gasket::trace
