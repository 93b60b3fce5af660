#pragma once

#include "runtime/collective/entry_flush.h"
#include "runtime/collective/mailboxes.h"
#include "runtime/collective/vigil.h"

namespace gasket {

// One member's way through its plan, once for each barrier or reduction, resumable at any point.
class Walk {
 public:
  Walk(Mailboxes& mailboxes, const Vigil& vigil, EntryFlush flush)
      : mailboxes_(mailboxes), vigil_(vigil), flush_(std::move(flush)) {}

  bool under_way() const { return under_way_; }
  std::uint32_t round() const { return round_; }
  const NumberedCall& call() const { return vigil_.call(); }

  [[gnu::always_inline]] bool begin(const CollectiveCall& call) {
    if (!vigil_.begin(call)) [[unlikely]]
      return false;

    flush_.begin();
    ++round_;
    step_ = sent_ = taken_ = 0;
    return under_way_ = true;
  }

  // `send(link)` fills a target's mailbox, and `take(step, index)` consumes a source's. Each
  // returns whether it could.
  template <typename Send, typename Take>
  [[gnu::always_inline]] Status advance(Send send, Take take, const Deadline& deadline) {
    if (const auto peer = flush_.unconfirmed()) [[unlikely]]
      return vigil_.stuck_on(*peer, deadline);
    if (const auto partner = mailboxes_.unattached()) [[unlikely]]
      return vigil_.stuck_on(*partner, deadline);
    std::vector<Mailboxes::Step>& steps = mailboxes_.steps();
    for (; step_ < steps.size(); ++step_, sent_ = taken_ = 0) {
      Mailboxes::Step& step = steps[step_];
      for (; sent_ < step.targets.size(); ++sent_) {
        if (!send(step.targets[sent_])) return vigil_.stuck_on(step.targets[sent_].peer, deadline);
      }
      for (; taken_ < step.sources.size(); ++taken_) {
        if (!take(step, taken_)) return vigil_.stuck_on(step.sources[taken_].peer, deadline);
      }
    }
    const std::optional<Rank> unsent = mailboxes_.unsent();
    return unsent ? vigil_.stuck_on(*unsent, deadline) : Status::success;
  }

  Status end(Status status) {
    under_way_ = status == Status::timeout;
    return status;
  }

 private:
  Mailboxes& mailboxes_;
  Vigil vigil_;
  EntryFlush flush_;
  bool under_way_ = false;
  std::uint32_t round_ = 0;
  std::size_t step_ = 0;
  std::size_t sent_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace gasket
