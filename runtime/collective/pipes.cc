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

struct StartRecord {
  static constexpr RecordType kType = RecordType::collective;

  PipeRecord pipe;
  NumberedCall call;
};

// Together they bound what a member holds for a partner that is ahead of it.
constexpr std::size_t kMaxStart = 8192;
constexpr std::uint64_t kMaxSendsAhead = 16;

}  // namespace

Pipes::Pipes(Membership& membership, AgreementTable& agreements, Messenger& messenger,
             Receiver& receiver)
    : membership_(membership), agreements_(agreements), messenger_(messenger) {
  receiver.on(RecordType::collective,
              [this](Rank sender, unsigned, ByteReader body) { handle(sender, body); });
}

std::size_t Pipes::start_size(Rank peer) const {
  return std::min(kMaxStart, messenger_.max_payload<StartRecord>(peer));
}

bool Pipes::send(std::uint64_t group_key, Flow& flow) {
  const ByteView bytes(flow.move.source, flow.move.size);
  std::unique_lock lock(lock_);
  Pipe& pipe = pipes_[{group_key, flow.peer}];
  const std::uint64_t granted = pipe.sends_granted;
  lock.unlock();

  const auto record_of = [&](PipeRecord::Part part) {
    return PipeRecord{group_key, part, std::uint32_t(pipe.sends_started), bytes.size()};
  };
  const auto try_send = [&](const auto& record, std::size_t limit) {
    const ByteView piece = bytes.subspan(flow.done, std::min(limit, bytes.size() - flow.done));
    const bool sent = messenger_.try_send(flow.peer, record, piece);
    if (sent) flow.done += piece.size();
    return sent;
  };
  bool moved = false;
  if (!flow.started) {
    if (pipe.sends_started >= granted + kMaxSendsAhead) return false;
    const StartRecord start{record_of(PipeRecord::Part::start), *flow.call};
    if (!try_send(start, start_size(flow.peer))) return false;
    pipe.sends_started.store(pipe.sends_started + 1, std::memory_order_release);
    flow.started = moved = true;
  }
  const std::size_t limit = messenger_.max_payload<PipeRecord>(flow.peer);
  while (flow.done < bytes.size() && granted >= pipe.sends_started &&
         try_send(record_of(PipeRecord::Part::rest), limit)) {
    moved = true;
  }
  if (flow.done == bytes.size()) flow.finished.store(true, std::memory_order_relaxed);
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
  const Start& start = pipe.early.front();
  deliver(pipe, start.call, start.total, start.bytes);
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
  pipes_.erase(pipes_.lower_bound({group_key, 0}), pipes_.upper_bound({group_key, kMaxRanks}));
}

void Pipes::handle(Rank sender, ByteReader body) {
  const auto record = body.get<PipeRecord>();
  const std::lock_guard lock(lock_);
  auto found = pipes_.find({record.group_key, sender});
  if (found == pipes_.end() || !found->second.agreement) {
    // A grant can arrive after its group is deleted, and must not bring the pipe back.
    std::shared_ptr<Agreement> agreement = agreements_.find(record.group_key);
    if (!agreement || agreement->is_closed()) return;
    found = pipes_.try_emplace({record.group_key, sender}).first;
    found->second.agreement = std::move(agreement);
  }
  Pipe& pipe = found->second;
  const bool is_start = record.part == PipeRecord::Part::start;
  pipe.has_gap |= std::int32_t(record.earlier_starts - std::uint32_t(pipe.starts_received)) > 0 ||
                  (is_start && pipe.receiving != nullptr && pipe.receiving->done != 0);
  if (pipe.has_gap) return membership_.abandon_group(record.group_key);
  if (is_start) {
    ++pipe.starts_received;
    const auto call = body.get<NumberedCall>();
    if (pipe.receiving != nullptr) return deliver(pipe, call, record.number, body.rest());
    // If it is for another call than this member's, no receive may ever meet it.
    pipe.agreement->compare(sender, call);
    pipe.early.push_back({call, record.number, Bytes(body.rest().begin(), body.rest().end())});
  } else if (record.part == PipeRecord::Part::grant) {
    pipe.sends_granted = record.number;
  } else if (pipe.receiving != nullptr) {
    deliver(pipe, *pipe.receiving->call, record.number, body.rest());
  }
}

void Pipes::deliver(Pipe& pipe, const NumberedCall& call, std::uint64_t total, ByteView bytes) {
  Flow& flow = *pipe.receiving;
  const Move& move = flow.move;
  if (call != *flow.call || total != move.size || !fits(flow.done, bytes.size(), move.size)) {
    pipe.receiving = nullptr;
    return pipe.agreement->reject_message(flow.peer, call, total, *flow.call, move.size);
  }
  if (move.source != nullptr) {
    flow.kernel->apply(move.source + flow.done, bytes.data(), move.target + flow.done,
                       bytes.size());
  } else if (!bytes.empty()) {
    std::memcpy(move.target + flow.done, bytes.data(), bytes.size());
  }
  flow.done += bytes.size();
  if (flow.done < move.size) return;
  pipe.receiving = nullptr;
  flow.finished.store(true, std::memory_order_release);
}

}  // namespace gasket
