#include "runtime/collective/gather.h"

namespace gasket {

GatherInbox::GatherInbox(Channel& channel) {
  channel.on(Topic::gather, [this](const ControlMessage& message) {
    ByteReader reader(message.bytes);
    const auto group_key = reader.get<std::uint64_t>();
    const auto sequence = reader.get<std::uint64_t>();
    const std::lock_guard lock(mutex_);
    messages_[{group_key, sequence, message.sender}].assign(reader.rest().begin(),
                                                            reader.rest().end());
  });
}

std::optional<Bytes> GatherInbox::take(std::uint64_t group_key, std::uint64_t sequence,
                                       Rank sender) {
  const std::lock_guard lock(mutex_);
  auto message = messages_.extract({group_key, sequence, sender});
  return message ? std::optional(std::move(message.mapped())) : std::nullopt;
}

Status Gather::run(const CollectiveCall& call, ByteView entry, const Deadline& deadline) {
  if (!under_way_) {
    if (!vigil_.begin(call)) return Status::error;
    flush_.begin();
    step_ = sources_taken_ = 0;
    step_sent_ = false;
    gathered_.assign(entry.begin(), entry.end());
  }
  const Status status =
      progress_.wait(deadline, [&] { return advance(deadline); }, Awaited::control);
  under_way_ = status == Status::timeout;
  return status;
}

Status Gather::advance(const Deadline& deadline) {
  if (const auto peer = flush_.unconfirmed()) return vigil_.stuck_on(*peer, deadline);
  const std::uint64_t sequence = vigil_.call().sequence;
  for (; step_ < team_.plan.size(); ++step_, step_sent_ = false, sources_taken_ = 0) {
    const PlanStep& step = team_.plan[step_];
    if (!std::exchange(step_sent_, true)) {
      const Bytes message = ByteWriter().put(team_.key).put(sequence).put_raw(gathered_).take();
      for (const PlanLink& target : step.targets) {
        channel_.send(team_.ranks[target.member], Topic::gather, message);
      }
      for (const PlanLink& source : step.sources) channel_.watch(team_.ranks[source.member]);
    }
    for (; sources_taken_ < step.sources.size(); ++sources_taken_) {
      const Rank sender = team_.ranks[step.sources[sources_taken_].member];
      const std::optional<Bytes> entries = inbox_.take(team_.key, sequence, sender);
      if (!entries) return vigil_.stuck_on(sender, deadline);
      if (step.replaces) gathered_.clear();
      gathered_.insert(gathered_.end(), entries->begin(), entries->end());
    }
  }
  // The others must be able to finish even if this process ends right now.
  for (const PlanStep& step : team_.plan) {
    for (const PlanLink& target : step.targets) {
      const Rank peer = team_.ranks[target.member];
      if (!channel_.has_sent_all(peer)) return vigil_.stuck_on(peer, deadline);
    }
  }
  return Status::success;
}

}  // namespace gasket
