#include "runtime/collective/pipes.h"

#include <algorithm>

namespace gasket {
namespace {

struct PipeRecord {
  static constexpr RecordType kType = RecordType::collective;
  enum class Part : std::uint32_t { start, rest, grant };

  std::uint64_t group_key;
  Part part;
  std::uint32_t earlier_starts;  // that its sender has sent on this pipe; shows a loss
  std::uint64_t number;          // the send's whole size; in a grant, the receives posted so far
};

// Together they bound what a member holds for a partner that is ahead of it.
constexpr std::size_t kMaxStart = 8192;
constexpr std::uint64_t kMaxSendsAhead = 16;

}  // namespace

Pipes::Pipes(Membership& membership, Messenger& messenger, Receiver& receiver)
    : membership_(membership), messenger_(messenger) {
  receiver.on(RecordType::collective,
              [this](Rank sender, unsigned, ByteReader body) { handle(sender, body); });
}

std::size_t Pipes::start_size(Rank peer) const {
  return std::min(kMaxStart, messenger_.max_payload<PipeRecord>(peer));
}

bool Pipes::send(std::uint64_t group_key, Flow& flow) {
  const ByteView bytes(flow.move.source, flow.move.size);
  std::unique_lock lock(lock_);
  Pipe& pipe = pipes_[{group_key, flow.peer}];
  const std::uint64_t granted = pipe.sends_granted;
  lock.unlock();

  const auto try_send = [&](PipeRecord::Part part, std::size_t limit) {
    const ByteView piece = bytes.subspan(flow.done, std::min(limit, bytes.size() - flow.done));
    const bool sent = messenger_.try_send(
        flow.peer, PipeRecord{group_key, part, std::uint32_t(pipe.sends_started), bytes.size()},
        piece);
    if (sent) flow.done += piece.size();
    return sent;
  };
  bool moved = false;
  if (!flow.started) {
    if (pipe.sends_started >= granted + kMaxSendsAhead) return false;
    if (!try_send(PipeRecord::Part::start, start_size(flow.peer))) return false;
    pipe.sends_started.store(pipe.sends_started + 1, std::memory_order_release);
    flow.started = moved = true;
  }
  const std::size_t limit = messenger_.max_payload<PipeRecord>(flow.peer);
  while (flow.done < bytes.size() && granted >= pipe.sends_started &&
         try_send(PipeRecord::Part::rest, limit)) {
    moved = true;
  }
  if (flow.done == bytes.size()) flow.status.store(Status::success, std::memory_order_relaxed);
  return moved;
}

void Pipes::receive(std::uint64_t group_key, Flow& flow) {
  const std::lock_guard lock(lock_);
  Pipe& pipe = pipes_[{group_key, flow.peer}];
  pipe.receiving = &flow;
  ++pipe.receives_posted;
  if (flow.move.size > start_size(flow.peer) ||
      pipe.receives_posted >= pipe.receives_granted + kMaxSendsAhead / 2) {
    grant(group_key, flow.peer, pipe);
  }
  if (pipe.early.empty()) return;
  deliver(pipe, pipe.early.front().total, pipe.early.front().bytes);
  pipe.early.pop_front();
}

void Pipes::grant(std::uint64_t group_key, Rank peer, Pipe& pipe) {
  pipe.receives_granted = pipe.receives_posted;
  messenger_.send(peer, PipeRecord{group_key, PipeRecord::Part::grant,
                                   std::uint32_t(pipe.sends_started), pipe.receives_posted});
}

void Pipes::check_for_losses(Rank peer) {
  const std::lock_guard lock(lock_);
  for (auto& [ends, pipe] : pipes_) {
    if (ends.second == peer) grant(ends.first, peer, pipe);
  }
}

void Pipes::close(std::uint64_t group_key) {
  const std::lock_guard lock(lock_);
  lately_closed_[closings_++ % lately_closed_.size()] = group_key;
  pipes_.erase(pipes_.lower_bound({group_key, 0}), pipes_.upper_bound({group_key, kMaxRanks}));
}

void Pipes::handle(Rank sender, ByteReader body) {
  const auto record = body.get<PipeRecord>();
  const std::lock_guard lock(lock_);
  if (!pipes_.contains({record.group_key, sender}) &&
      std::ranges::count(lately_closed_, record.group_key) != 0)
    return;
  Pipe& pipe = pipes_[{record.group_key, sender}];
  const bool is_start = record.part == PipeRecord::Part::start;
  pipe.has_gap |= std::int32_t(record.earlier_starts - std::uint32_t(pipe.starts_received)) > 0 ||
                  (is_start && pipe.receiving != nullptr && pipe.receiving->done != 0);
  if (pipe.has_gap) return membership_.abandon_group(record.group_key);
  if (is_start) ++pipe.starts_received;
  if (record.part == PipeRecord::Part::grant) {
    pipe.sends_granted = record.number;
  } else if (pipe.receiving != nullptr) {
    deliver(pipe, record.number, body.rest());
  } else if (is_start) {
    pipe.early.push_back({record.number, Bytes(body.rest().begin(), body.rest().end())});
  }
}

void Pipes::deliver(Pipe& pipe, std::uint64_t total, ByteView bytes) {
  Flow& flow = *pipe.receiving;
  const Move& move = flow.move;
  const bool agrees = total == move.size && fits(flow.done, bytes.size(), move.size);
  if (agrees && move.source != nullptr) {
    flow.kernel->apply(move.source + flow.done, bytes.data(), move.target + flow.done,
                       bytes.size());
  } else if (agrees && !bytes.empty()) {
    std::memcpy(move.target + flow.done, bytes.data(), bytes.size());
  }
  flow.done += bytes.size();
  if (agrees && flow.done < move.size) return;
  pipe.receiving = nullptr;
  flow.status.store(agrees ? Status::success : Status::bad_size, std::memory_order_release);
}

}  // namespace gasket
