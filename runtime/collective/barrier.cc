#include "runtime/collective/barrier.h"

namespace gasket {

[[gnu::flatten]] Status Barrier::run(const Deadline& deadline) {
  if (!walk_.under_way() && !walk_.begin({CollectiveCall::Function::barrier})) return Status::error;

  // Odd, so never 0. A partner may already be one barrier further. Half of a new stamp over an old
  // one is neither of these two.
  const std::uint32_t stamp = walk_.round() * 2 + 1;
  const auto send = [&] [[gnu::always_inline]] (Mailboxes::Link& link) {
    return mailboxes_.send_barrier_stamp(link, stamp);
  };
  const auto take = [&] [[gnu::always_inline]] (const Mailboxes::Step& step, std::size_t index) {
    return mailboxes_.look(step.sources[index], Mailboxes::kBarrierBank, 0).stamp - stamp <= 2;
  };
  return walk_.end(progress_.wait(
      deadline, [&] [[gnu::always_inline]] () { return walk_.advance(send, take, deadline); }));
}

}  // namespace gasket
