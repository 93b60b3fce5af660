#include "runtime/passive/passive.h"

#include <algorithm>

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
Status Passive::locate(const Buffer& buffer, std::byte*& address) const {
  if (buffer.size == 0 || buffer.size > limits_.passive_bytes) return Status::bad_transfer_size;
  const Segment* segment = segments_.find(SegmentId(buffer.segment));
  if (segment == nullptr) return Status::bad_segment;
  if (!fits(buffer.offset, buffer.size, segment->size())) return Status::bad_local_offset;
  address = segment->data() + buffer.offset;
  return Status::success;
}

Status Passive::send(const Buffer& buffer, Rank peer, const Deadline& deadline) {
  if (peer >= job_.size()) return Status::bad_rank;
  decltype(sends_)::Call* call = nullptr;
  {
    const ReadSection section;
    std::byte* data = nullptr;
    if (const Status status = locate(buffer, data); status != Status::success) return status;
    const auto claim = sends_.claim({buffer, peer}, limits_.passive_sends);
    call = claim.call;
    if (call == nullptr) return Status::queue_full;
    if (claim.is_new) {
      std::uint32_t number = ++last_number_;
      if (number == 0) number = ++last_number_;
      call->state.awaited_number.store(number, kRelaxed);
      transmit(peer, number, {data, buffer.size});
    }
  }
  const Status status = progress_.wait(deadline, [&] {
    const bool unreachable = membership_.state(peer).unreachable();
    if (call->state.awaited_number == 0) return Status::success;
    return unreachable ? membership_.miss(peer) : Status::timeout;
  });
  sends_.release(*call, status == Status::timeout);
  return status;
}

void Passive::transmit(Rank peer, std::uint32_t number, ByteView data) {
  answers_senders_.store(last_sender_.load(kRelaxed) == peer, kRelaxed);
  last_sender_.store(kMaxRanks, kRelaxed);
  std::uint64_t owed = owed_receipt_.load(kRelaxed);
  if (owed >> 32 != peer || !owed_receipt_.compare_exchange_strong(owed, 0)) owed = 0;

  PassiveRecord record{std::uint32_t(owed), number, data.size()};
  const std::size_t limit = messenger_.max_payload<PassiveRecord>(peer);
  for (; !data.empty(); record.receipt = 0) {
    const std::size_t size = std::min(limit, data.size());
    messenger_.send(peer, record, data.first(size));
    data = data.subspan(size);
  }
}

Status Passive::receive(const Buffer& buffer, Rank& sender, const Deadline& deadline) {
  std::uint32_t number = 0;
  const Status status =
      progress_.wait(deadline, [&] { return take_letter(buffer, sender, number); });
  if (status == Status::success) acknowledge(sender, number);
  return status;
}

Status Passive::take_letter(const Buffer& buffer, Rank& sender, std::uint32_t& number) {
  const ReadSection section;
  std::byte* data = nullptr;
  if (const Status status = locate(buffer, data); status != Status::success) return status;
  if (waiting_.load(kRelaxed) == 0) return Status::timeout;

  const std::lock_guard lock(inbox_lock_);
  if (inbox_.empty()) return Status::timeout;
  const Letter& letter = inbox_.front();
  if (letter.size > buffer.size) return Status::bad_transfer_size;
  std::memcpy(data, letter.bytes.data(), letter.size);
  sender = letter.sender;
  number = letter.number;
  spare_.splice(spare_.begin(), inbox_, inbox_.begin());
  if (spare_.size() > kMaxSpareLetters) spare_.pop_back();
  waiting_.store(inbox_.size(), kRelaxed);
  return Status::success;
}

void Passive::acknowledge(Rank sender, std::uint32_t number) {
  const bool answer_expected = answers_senders_.load(kRelaxed);
  answers_senders_.store(false, kRelaxed);
  last_sender_.store(sender, kRelaxed);
  const std::uint64_t receipt = std::uint64_t(sender) << 32 | number;
  if (!answer_expected) return send_receipt(receipt);
  if (const std::uint64_t older = owed_receipt_.exchange(receipt); older != 0) send_receipt(older);
  progress_.attend();
}

void Passive::send_receipt(std::uint64_t receipt) {
  messenger_.send(Rank(receipt >> 32), PassiveRecord{std::uint32_t(receipt), 0, 0});
}

bool Passive::progress() {
  const std::uint64_t owed = owed_receipt_.load(kRelaxed) != 0 ? owed_receipt_.exchange(0) : 0;
  if (owed != 0) send_receipt(owed);
  return owed != 0;
}

void Passive::purge() {
  using Phase = decltype(sends_)::Call::Phase;
  sends_.for_each([](auto& call) {
    if (call.phase == Phase::parked) call.phase = Phase::free;
  });
}

void Passive::handle(Rank sender, ByteReader body) {
  const auto record = body.get<PassiveRecord>();
  if (record.receipt != 0) {
    sends_.for_each([&](auto& call) {
      std::atomic<std::uint32_t>& awaited = call.state.awaited_number;
      if (awaited.load(kRelaxed) == record.receipt) awaited.store(0, std::memory_order_release);
    });
  }
  if (record.number == 0) return;

  const std::lock_guard lock(inbox_lock_);
  auto letter = std::ranges::find_if(incomplete_, [&](const Letter& begun) {
    return begun.sender == sender && begun.number == record.number;
  });
  if (letter == incomplete_.end()) {
    if (spare_.empty()) spare_.emplace_back();
    incomplete_.splice(incomplete_.end(), spare_, letter = spare_.begin());
    letter->sender = sender;
    letter->number = record.number;
    letter->size = record.size;
    letter->bytes.clear();
  }
  letter->bytes.insert(letter->bytes.end(), body.rest().begin(), body.rest().end());
  if (letter->bytes.size() < letter->size) return;
  inbox_.splice(inbox_.end(), incomplete_, letter);
  waiting_.store(inbox_.size(), kRelaxed);
}

}  // namespace gasket
