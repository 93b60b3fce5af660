#include "runtime/queue/queue.h"

#include <algorithm>

namespace gasket {

namespace {

void set_hint(std::atomic<std::uint32_t>& hint, Lane lane) {
  if ((hint & 1U << lane) == 0) hint |= 1U << lane;
}

}  // namespace

std::uint64_t FlushMarks::requests_left() const {
  std::uint64_t left = 0;
  for (const auto& [stream, position] : marks_)
    left += position - std::min(position, stream->retired());
  return left;
}

Queue::Queue(const Context& context, Lane lane, std::uint32_t capacity)
    : capacity_(capacity),
      context_(context),
      shared_{lane,
              context.routes,
              context.directory,
              context.membership,
              context.packed_writes,
              *this,
              RequestPool(capacity + kMaxListItems)} {}

Stream& Queue::find_stream(Rank peer) {
  const Routes& routes = context_.routes;
  const Route& route = shared_.lane == kAtomicLane ? routes.for_atomics(peer) : routes.to(peer);
  const auto [entry, is_new] = streams_.try_emplace(peer, shared_, peer, route);
  if (is_new) context_.channel.watch(peer);
  return *(last_stream_ = &entry->second);
}

void Queue::submit(Stream& stream) {
  const bool had_tally = std::exchange(tally_, {}).request != nullptr;
  if (stream.has_backlog() && !stream.may_hold_back()) stream.advance();
  list(stream);
  publish(std::max(stream.demand(), demand_.load(std::memory_order_relaxed)));
  // One that has been waited for would keep the queue from being idle.
  if (had_tally) advance_streams();
}

Request* Queue::post_as_request(Stream& stream, const Work& work, Operation& operation) {
  // Nobody else would retire a tally that has been waited for, or an atomic that was seen to end.
  if (tally_.request != nullptr || work.kind == Work::Kind::atomic) advance_streams();
  Request* request = stream.post_and_append(work, operation);
  if (request == nullptr) return nullptr;
  submit(stream);
  if (active_.size() == 1 && stream.holds_only(*request) && !work.notifies_here()) {
    tally_ = {&stream, request};
  }
  return request;
}

inline void Queue::list(Stream& stream) {
  if (!stream.idle() && !std::exchange(stream.listed_active, true)) active_.push_back(&stream);
  if (!stream.listed_unsettled && !stream.settled()) list_unsettled(stream);
}

void Queue::list_unsettled(Stream& stream) {
  stream.listed_unsettled = true;
  unsettled_.push_back(&stream);
  set_hint(context_.hints.maybe_unsettled, shared_.lane);
}

inline void Queue::publish(Demand demand) {
  if (demand == demand_.load(std::memory_order_relaxed)) return;
  if (demand < Demand::any_poll) return demand_.store(demand, std::memory_order_release);
  demand_ = demand;
  set_hint(context_.hints.maybe_needs_polls, shared_.lane);
  if (demand == Demand::service) context_.progress.attend();
}

bool Queue::advance_streams() {
  tally_ = {};
  bool moved = false;
  Demand most = Demand::none;
  auto kept = active_.begin();
  for (Stream* stream : active_) {
    moved |= stream->advance();
    const Demand demand = stream->demand();
    most = std::max(most, demand);
    stream->listed_active = demand != Demand::none;
    if (stream->listed_active) *kept++ = stream;
  }
  active_.erase(kept, active_.end());
  publish(most);
  return moved;
}

[[gnu::flatten]] bool Queue::hasten() {
  for (Stream* stream : active_) stream->request_completion();
  advance_streams();
  return active_.empty();
}

Status Queue::try_complete() {
  const BiasedLock::Guard guard(lock_);
  if (!finishes()) return Status::timeout;
  entries_.store(tagged_entries_, std::memory_order_relaxed);
  return std::exchange(failed_, false) ? Status::error : Status::success;
}

bool Queue::advance() {
  const BiasedLock::Guard guard(lock_);
  // A read's notification waits for all requests before it, also if the read itself moves nothing.
  for (Stream* stream : active_) {
    if (stream->demand() == Demand::any_poll) stream->request_completion();
  }
  return advance_streams();
}

void Queue::request_completion() {
  const BiasedLock::Guard guard(lock_);
  hasten();
}

void Queue::retire(const Request& request, bool succeeded) {
  if (request.tag != 0) {
    tagged_.push_back({request.tag, request.tagged_entries, succeeded});
  } else if (request.result == nullptr && request.kind != Work::Kind::flush) {
    failed_ |= !succeeded;
  }
}

std::size_t Queue::take_tagged(std::span<TaggedCompletion> taken) {
  const BiasedLock::Guard guard(lock_);
  if (!is_idle()) hasten();
  const std::size_t count = std::min(taken.size(), tagged_.size());
  std::uint32_t freed = 0;
  for (std::size_t index = 0; index < count; ++index)
    freed += (taken[index] = tagged_[index]).entries;
  tagged_.erase(tagged_.begin(), tagged_.begin() + std::ptrdiff_t(count));
  tagged_entries_ -= freed;
  entries_.store(entries() - freed, std::memory_order_relaxed);
  return count;
}

void Queue::flush(const PeerFilter& includes, FlushMarks& marks) {
  const BiasedLock::Guard guard(lock_);
  for (Stream* stream : unsettled_) {
    if (!includes(stream->peer())) continue;
    marks.add(*stream, stream->flush());
    list(*stream);
  }
  advance_streams();
  std::erase_if(unsettled_,
                [](Stream* stream) { return !(stream->listed_unsettled = !stream->settled()); });
  if (unsettled_.empty()) context_.hints.maybe_unsettled &= ~(1U << shared_.lane);
}

void Queue::take_answer(Rank peer, const AnswerRecord& answer) {
  const BiasedLock::Guard guard(lock_);
  stream_to(peer).take_answer(answer);
  advance_streams();
}

bool Queue::uses(const Segment& segment) {
  const BiasedLock::Guard guard(lock_);
  hasten();
  bool used =
      std::ranges::any_of(active_, [&](const Stream* stream) { return stream->uses(segment); });
  // A purged request is still the device's, and a read may yet land.
  shared_.pool.for_each_orphan([&](const Request& orphan) {
    if (orphan.local != &segment) return;
    stream_to(orphan.peer).request_completion();
    used = true;
  });
  return used;
}

bool Queue::has_backlog_to(Rank peer) {
  const BiasedLock::Guard guard(lock_);
  return stream_to(peer).has_backlog();
}

bool Queue::has_failed() {
  const BiasedLock::Guard guard(lock_);
  return failed_;
}

void Queue::abandon(Rank peer) {
  const BiasedLock::Guard guard(lock_);
  // Also an idle stream has questions and ranges to forget.
  if (const auto found = streams_.find(peer); found != streams_.end()) found->second.advance();
  advance_streams();
}

void Queue::purge() {
  const BiasedLock::Guard guard(lock_);
  advance_streams();
  for (Stream* stream : active_) stream->abandon(false);
  advance_streams();
  failed_ = false;
  entries_.store(tagged_entries_, std::memory_order_relaxed);
}

}  // namespace gasket
