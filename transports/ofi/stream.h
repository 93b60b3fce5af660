// The accounts of the traffic from one rank to another. They give flow control and flushes, and
// reveal what a provider has lost: over TCP it replaces a broken connection and tells nobody.
#pragma once

#include <cstdint>

namespace gasket::ofi {

// The most messages that a receiver may have to hold for one sender.
inline constexpr std::uint16_t kWindow = 128;

// Leads every message. On its own it acknowledges, or asks for an answer.
struct Header {
  std::uint64_t proof;  // from the job's token
  std::uint16_t sender;

  // Of the sender's stream.
  std::uint16_t epoch;
  std::uint16_t writes;    // before this header
  std::uint16_t messages;  // likewise
  std::uint16_t probe;     // the receiver echoes it once all before it has taken effect

  // Of the opposite stream.
  std::uint16_t answered_epoch;
  std::uint16_t delivered;
  std::uint16_t echo;
};

// A write's completion data, by which its target counts it.
struct WriteStamp {
  std::uint32_t proof;
  std::uint16_t sender;
  std::uint16_t epoch;
};

// Whether `count` is at or past `mark`, although they wrap.
constexpr bool reached(std::uint16_t count, std::uint16_t mark) {
  return std::int16_t(count - mark) >= 0;
}

// Headers without a message may arrive in any order among themselves.
constexpr void advance(std::uint16_t& count, std::uint16_t news) {
  if (reached(news, count)) count = news;
}

// The sender's side. A reset starts a new epoch, in which all counts begin at 0.
struct OutgoingStream {
  bool has_credit() const { return std::uint16_t(messages - delivered) < kWindow; }

  void describe(Header& header) const {
    header.epoch = epoch;
    header.writes = writes;
    header.messages = messages;
    header.probe = probe;
  }

  void take_answer(const Header& header) {
    if (header.answered_epoch != epoch) return;
    advance(delivered, header.delivered);
    advance(echo, header.echo);
  }

  std::uint16_t epoch = 0;
  std::uint16_t writes = 0;
  std::uint16_t messages = 0;
  std::uint16_t probe = 0;
  std::uint16_t delivered = 0;
  std::uint16_t echo = 0;
};

// The receiver's side.
class IncomingStream {
 public:
  enum class Verdict { in_order, stale, gap };

  void count_write(std::uint16_t epoch) {
    if (follow(epoch)) ++writes_;
  }

  // It has overtaken a message.
  bool is_early(const Header& header) const {
    if (header.epoch == epoch_) return !broken_ && !reached(messages_, header.messages);
    return reached(header.epoch, epoch_) && header.messages != 0;
  }

  // It carries no message, and one that has overtaken it has told all that it would.
  bool is_late(const Header& header) const {
    return header.epoch == epoch_ && !reached(header.messages, messages_);
  }

  // A write may overtake a message that waits for a buffer, but not the other way round.
  Verdict admit(const Header& header, bool has_message) {
    if (!follow(header.epoch) || broken_) return Verdict::stale;
    broken_ = header.messages != messages_ || !reached(writes_, header.writes);
    if (broken_) return Verdict::gap;
    messages_ += has_message ? 1 : 0;
    return Verdict::in_order;
  }

  // What `admit` let in has taken effect.
  void count_delivery(const Header& header, bool has_message) {
    if (header.epoch != epoch_) return;
    delivered_ += has_message ? 1 : 0;
    advance(probe_, header.probe);
  }

  // Whether the sender needs an answer now, rather than with the next message.
  bool owes_answer() const {
    return probe_ != echoed_ || std::uint16_t(delivered_ - announced_) >= kWindow / 2;
  }
  void describe(Header& header) const {
    header.answered_epoch = epoch_;
    header.delivered = delivered_;
    header.echo = probe_;
  }
  void answered() {
    announced_ = delivered_;
    echoed_ = probe_;
  }

 private:
  // Returns false for an epoch that is over.
  bool follow(std::uint16_t epoch) {
    if (epoch == epoch_) return true;
    if (!reached(epoch, epoch_)) return false;
    *this = {};
    epoch_ = epoch;
    return true;
  }

  std::uint16_t epoch_ = 0;
  bool broken_ = false;
  std::uint16_t writes_ = 0;
  std::uint16_t messages_ = 0;
  std::uint16_t delivered_ = 0;
  std::uint16_t announced_ = 0;
  std::uint16_t probe_ = 0;
  std::uint16_t echoed_ = 0;
};

}  // namespace gasket::ofi
