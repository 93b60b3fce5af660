#pragma once

#include "runtime/collective/mailboxes.h"

namespace gasket {

// One member's way through its plan, once for each barrier or reduction, resumable at any point.
class Walk {
 public:
  Walk(Membership& membership, const Team& team, Mailboxes& mailboxes)
      : mailboxes_(mailboxes), vigil_(membership, team) {}

  bool under_way() const { return under_way_; }
  std::uint32_t round() const { return round_; }

  bool begin() {
    if (!vigil_.begin()) [[unlikely]]
      return false;

    ++round_;
    step_ = taken_ = 0;
    sent_ = false;
    return under_way_ = true;
  }

  // `take(step, index)` consumes that source's mailbox, and returns whether it could.
  template <typename Send, typename Take>
  [[gnu::always_inline]] Status advance(Send send, Take take) {
    if (const auto partner = mailboxes_.unattached()) [[unlikely]]
      return vigil_.stuck_on(*partner);
    const std::vector<Mailboxes::Step>& steps = mailboxes_.steps();
    for (; step_ < steps.size(); ++step_, sent_ = false, taken_ = 0) {
      const Mailboxes::Step& step = steps[step_];
      if (!std::exchange(sent_, true)) {
        for (const Mailboxes::Link& target : step.targets) send(target);
      }
      for (; taken_ < step.sources.size(); ++taken_) {
        if (!take(step, taken_)) return vigil_.stuck_on(step.sources[taken_].peer);
      }
    }
    const std::optional<Rank> unsent = mailboxes_.unsent();
    return unsent ? vigil_.stuck_on(*unsent) : Status::success;
  }

  Status end(Status status) {
    under_way_ = status == Status::timeout;
    return status;
  }

 private:
  Mailboxes& mailboxes_;
  Vigil vigil_;
  bool under_way_ = false;
  std::uint32_t round_ = 0;
  std::size_t step_ = 0;
  bool sent_ = false;
  std::size_t taken_ = 0;
};

}  // namespace gasket
