#include "runtime/passive/passive.h"

#include <algorithm>

#include "runtime/memory/copy.h"

namespace gasket {
namespace {

// A part of a letter, a receipt, or both.
struct PassiveRecord {
  static constexpr RecordType kType = RecordType::passive;
  std::uint32_t receipt;  // the number of a letter that has been received, or 0
  std::uint32_t number;   // of this letter, or 0
  std::uint64_t size;     // of the whole letter
};

constexpr std::size_t kMaxSpareLetters = 8;
constexpr std::size_t kMaxPurgedSends = 64;  // to one peer
constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

Passive::Passive(const Job& job, const Limits& limits, Progress& progress, Membership& membership,
                 const SegmentTable& segments, Messenger& messenger, Receiver& receiver)
    : job_(job),
      limits_(limits),
      progress_(progress),
      membership_(membership),
      segments_(segments),
      messenger_(messenger) {
  receiver.on(RecordType::passive,
              [this](Rank sender, unsigned, ByteReader body) { handle(sender, body); });
}

// In a read section.
inline Status Passive::locate(const Buffer& buffer, std::byte*& address) const {
  if (buffer.size == 0 || buffer.size > limits_.passive_bytes) return Status::bad_transfer_size;
  const Segment* segment = segments_.find(SegmentId(buffer.segment));
  if (segment == nullptr) return Status::bad_segment;
  if (!fits(buffer.offset, buffer.size, segment->size())) return Status::bad_local_offset;
  address = segment->data() + buffer.offset;
  return Status::success;
}

Status Passive::send(const Buffer& buffer, Rank peer, const Deadline& deadline) {
  if (peer >= job_.size()) return Status::bad_rank;
  if (has_purged_.load(kRelaxed)) [[unlikely]] {
    const Status status = wait_for_purged_sends(buffer, peer, deadline);
    if (status != Status::success) return status;
  }
  Sends::Call* call = nullptr;
  {
    const ReadSection section;
    std::byte* data = nullptr;
    if (const Status status = locate(buffer, data); status != Status::success) return status;
    const Start start = start_send({buffer, peer});
    if (start.call == nullptr) return Status::queue_full;
    if (start.number != 0) transmit(peer, start.number, start.receipt, {data, buffer.size});
    call = start.call;
  }
  const Status status = progress_.wait(deadline, [&] {
    const bool unreachable = membership_.state(peer).unreachable() ||
                             membership_.breaks(peer) != call->state.link_breaks;
    if (call->state.awaited_number == 0) return Status::success;
    return unreachable ? membership_.miss(peer) : Status::timeout;
  });
  const BiasedLock::Guard guard(lock_);
  call->leave(status == Status::timeout);
  return status;
}

// The peer receives in order, so a new message loses nothing by waiting here.
Status Passive::wait_for_purged_sends(const Buffer& buffer, Rank peer, const Deadline& deadline) {
  return progress_.wait(deadline, [&] {
    const BiasedLock::Guard guard(lock_);
    std::byte* data = nullptr;
    if (const Status status = locate(buffer, data); status != Status::success) return status;
    return has_many_purged_sends(peer) ? Status::timeout : Status::success;
  });
}

bool Passive::has_many_purged_sends(Rank peer) {
  const auto found = purged_.find(peer);
  if (found == purged_.end()) return false;
  // No receipt comes for what a broken link has lost.
  std::erase_if(found->second, [&](const PurgedSend& send) {
    return membership_.state(peer).unreachable() || membership_.breaks(peer) != send.link_breaks;
  });
  return found->second.size() >= kMaxPurgedSends;
}

inline Passive::Start Passive::start_send(const Arguments& arguments) {
  const BiasedLock::Guard guard(lock_);
  const auto [call, is_new] = sends_.claim(arguments, limits_.passive_sends);
  if (!is_new) return {call, 0, 0};
  last_number_ = last_number_ % UINT32_MAX + 1;
  call->state.awaited_number.store(last_number_, kRelaxed);
  call->state.link_breaks = membership_.breaks(arguments.peer);
  answers_senders_ = std::exchange(last_sender_, std::nullopt) == arguments.peer;
  const std::uint64_t owed = owed_receipt_.load(kRelaxed);
  if (owed >> 32 != arguments.peer) return {call, last_number_, 0};
  owed_receipt_.store(0, kRelaxed);
  return {call, last_number_, std::uint32_t(owed)};
}

inline void Passive::transmit(Rank peer, std::uint32_t number, std::uint32_t receipt,
                              ByteView data) {
  PassiveRecord record{receipt, number, data.size()};
  const std::size_t limit = messenger_.max_payload<PassiveRecord>(peer);
  for (; !data.empty(); record.receipt = 0) {
    const std::size_t size = std::min(limit, data.size());
    messenger_.send(peer, record, data.first(size));
    data = data.subspan(size);
  }
}

Status Passive::receive(const Buffer& buffer, Rank& sender, const Deadline& deadline) {
  std::uint64_t receipt = 0;
  const Status status = progress_.wait(
      deadline, [&] { return take_letter(buffer, sender, receipt); }, Awaited::any_sender);
  if (receipt != 0) send_receipt(receipt);
  if (owed_receipt_.load(kRelaxed) != 0) progress_.attend();
  return status;
}

inline Status Passive::take_letter(const Buffer& buffer, Rank& sender,
                                   std::uint64_t& receipt_to_send) {
  const ReadSection section;
  std::byte* data = nullptr;
  if (const Status status = locate(buffer, data); status != Status::success) return status;
  if (waiting_.load(kRelaxed) == 0) return Status::timeout;

  const BiasedLock::Guard guard(lock_);
  if (inbox_.empty()) return Status::timeout;
  const Letter& letter = inbox_.front();
  if (letter.size > buffer.size) return Status::bad_transfer_size;
  copy_bytes(data, letter.bytes.data(), letter.size);
  last_sender_ = sender = letter.sender;
  receipt_to_send = std::uint64_t(sender) << 32 | letter.number;
  if (std::exchange(answers_senders_, false)) {
    const std::uint64_t older = owed_receipt_.load(kRelaxed);
    owed_receipt_.store(std::exchange(receipt_to_send, older), kRelaxed);
  }
  spare_.splice(spare_.begin(), inbox_, inbox_.begin());
  if (spare_.size() > kMaxSpareLetters) spare_.pop_back();
  waiting_.store(inbox_.size(), kRelaxed);
  return Status::success;
}

void Passive::send_receipt(std::uint64_t receipt) {
  messenger_.send(Rank(receipt >> 32), PassiveRecord{std::uint32_t(receipt), 0, 0});
}

Found Passive::progress() {
  if (owed_receipt_.load(kRelaxed) == 0) return Found::nothing;
  const ReadSection section;  // gaspi_proc_term waits for it
  const std::uint64_t owed = [this] {
    const BiasedLock::Guard guard(lock_);
    return owed_receipt_.exchange(0);
  }();
  if (owed != 0) send_receipt(owed);
  return Found::work;
}

bool Passive::arm() { return owed_receipt_ == 0; }

void Passive::purge() {
  const BiasedLock::Guard guard(lock_);
  for (auto& call : sends_) {
    if (call.phase != Sends::Call::Phase::parked) continue;
    call.leave(false);
    if (const std::uint32_t number = call.state.awaited_number; number != 0) {
      purged_[call.arguments.peer].push_back({number, call.state.link_breaks});
      has_purged_ = true;
    }
  }
}

void Passive::handle(Rank sender, ByteReader body) {
  const auto record = body.get<PassiveRecord>();
  const BiasedLock::Guard guard(lock_);
  for (auto& call : sends_) {
    std::atomic<std::uint32_t>& awaited = call.state.awaited_number;
    if (awaited.load(kRelaxed) == record.receipt) awaited.store(0, std::memory_order_release);
  }
  if (const auto found = purged_.find(sender); found != purged_.end()) [[unlikely]] {
    std::erase_if(found->second,
                  [&](const PurgedSend& send) { return send.number == record.receipt; });
  }
  if (record.number == 0) return;

  const ByteView part = body.rest();
  const bool is_whole = part.size() == record.size;
  auto letter =
      is_whole ? incomplete_.end() : std::ranges::find_if(incomplete_, [&](const Letter& begun) {
        return begun.sender == sender && begun.number == record.number;
      });
  if (letter != incomplete_.end()) {
    letter->bytes.insert(letter->bytes.end(), part.begin(), part.end());
    if (letter->bytes.size() >= letter->size) inbox_.splice(inbox_.end(), incomplete_, letter);
  } else {
    if (spare_.empty()) spare_.emplace_back();
    letter = spare_.begin();
    letter->sender = sender;
    letter->number = record.number;
    letter->size = record.size;
    letter->bytes.resize(part.size());
    copy_bytes(letter->bytes.data(), part.data(), part.size());
    std::list<Letter>& shelf = is_whole ? inbox_ : incomplete_;
    shelf.splice(shelf.end(), spare_, letter);
  }
  waiting_.store(inbox_.size(), kRelaxed);
}

}  // namespace gasket
