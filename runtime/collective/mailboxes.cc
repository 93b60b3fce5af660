#include "runtime/collective/mailboxes.h"

namespace gasket {

std::size_t Mailboxes::window_size(std::size_t max_payload) {
  if (max_payload <= kMaxInlinePayload) return kLongPayloads;
  return kLongPayloads + 2 * kPlanSlots * long_stride(max_payload);
}

void Mailboxes::open(const Team& team, const Segment& window,
                     const std::vector<SegmentName>& windows) {
  const auto maps = [&](const PlanLink& link) {
    return routes_.to(team.ranks[link.member]).capabilities.maps_memory;
  };
  for (const PlanStep& planned : team.plan) {
    Step& step = steps_.emplace_back(Step{{}, {}, planned.own_position, planned.replaces});
    const bool paired = planned.targets.size() == 1 && planned.sources.size() == 1 &&
                        !planned.replaces && maps(planned.targets.front());
    for (const PlanLink& target : planned.targets) {
      const Rank peer = team.ranks[target.member];
      std::byte* memory = paired && team.self < target.member ? window.data() : nullptr;
      const bool by_device = routes_.to(peer).capabilities.max_inline_write >= sizeof(Notification);
      step.targets.push_back(
          {peer, target.slot, windows[target.member], paired, memory, by_device});
      if (maps(target) || by_device)
        directory_.replace(peer, {windows[target.member], window.size(), 0});
      if (!maps(target)) message_partners_.push_back(peer);
    }
    for (const auto [member, slot] : planned.sources) {
      step.sources.push_back({team.ranks[member], slot, windows[member], paired, window.data()});
    }
  }
}

void Mailboxes::send_message(const Link& link, const Place& place, std::uint32_t checksum,
                             ByteView payload, Notice notice) const {
  if (payload.size() > kMaxInlinePayload) {
    messenger_.write(link.peer, link.window, place.checksum(), bytes_of(checksum), {});
    return messenger_.write(link.peer, link.window, place.payload, payload, notice);
  }
  std::array<std::byte, sizeof checksum + kMaxInlinePayload> joined;
  std::memcpy(joined.data(), &checksum, sizeof checksum);
  copy_bytes(joined.data() + sizeof checksum, payload.data(), payload.size());
  messenger_.write(link.peer, link.window, place.checksum(),
                   {joined.data(), sizeof checksum + payload.size()}, notice);
}

std::optional<Rank> Mailboxes::attach_partners() {
  const std::lock_guard lock(attaching_);
  if (attached_) return std::nullopt;
  std::optional<Rank> missing;
  for (Step& step : steps_) {
    for (Link& target : step.targets) {
      channel_.watch(target.peer);
      if (target.by_device) {
        // Only started, so that the first barrier's steps do not each begin with a round trip.
        const ReadSection section;
        directory_.resolve(target.peer, target.window);
      }
      if (target.memory != nullptr || !routes_.to(target.peer).capabilities.maps_memory) continue;
      auto window = directory_.hold(target.peer, target.window);
      if (!window) {
        missing = target.peer;
        continue;
      }
      target.memory = held_windows_.emplace_back(std::move(window))->data;
      if (target.paired) step.sources.front().memory = target.memory;
    }
  }
  attached_ = !missing;
  return missing;
}

}  // namespace gasket
