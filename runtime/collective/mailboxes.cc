#include "runtime/collective/mailboxes.h"

namespace gasket {

std::size_t Mailboxes::window_size(std::size_t max_payload) {
  if (max_payload <= kMaxInlinePayload) return kLongPayloads;
  return kLongPayloads + 2 * kPlanSlots * round_up(max_payload, kCacheSeparation);
}

void Mailboxes::open(const Team& team, const Segment& window,
                     const std::vector<SegmentName>& windows) {
  window_ = window.data();
  const auto links_for = [&](const std::vector<PlanLink>& planned) {
    std::vector<Link> links;
    for (const auto [member, slot] : planned) {
      const Rank peer = team.ranks[member];
      links.push_back({peer, slot, windows[member], routes_.to(peer).capabilities.maps_memory});
    }
    return links;
  };
  for (const PlanStep& step : team.plan) {
    steps_.push_back(
        {links_for(step.targets), links_for(step.sources), step.own_position, step.replaces});
    for (const Link& target : steps_.back().targets) {
      if (target.maps_memory) {
        directory_.add(target.peer, {target.window, window.size(), 0});
      } else {
        message_partners_.push_back(target.peer);
      }
    }
  }
}

void Mailboxes::attach_partners() {
  const ReadSection section;
  for (const Step& step : steps_) {
    for (const Link& target : step.targets) {
      channel_.watch(target.peer);
      if (target.maps_memory) directory_.resolve(target.peer, target.window);
    }
  }
  prepared_ = true;
}

}  // namespace gasket
