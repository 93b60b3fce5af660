#include "runtime/memory/deleted_segments.h"

#include <bit>

namespace gasket {

void DeletedSegments::add(Remains remains) {
  release_when_answered(std::make_shared<Remains>(std::move(remains)));
}

void DeletedSegments::keep(std::unique_ptr<Segment> segment) {
  const std::lock_guard lock(mutex_);
  kept_.push_back(std::move(segment));
}

// The pages stay too, because a peer that is in the middle of a read must get the true bytes.
void DeletedSegments::release_when_answered(const std::shared_ptr<Remains>& remains) {
  const auto key = std::bit_cast<std::uint64_t>(remains->segment->name());
  std::erase_if(remains->silent_peers, [&](Rank peer) {
    if (!membership_.state(peer).gone()) return channel_.ask(peer, Topic::revoke_segment, key);
    channel_.stop_asking(peer, Topic::revoke_segment, key);
    return remains->keeps_addresses = true;
  });
  if (!remains->silent_peers.empty()) {
    return events_.after(std::chrono::milliseconds(100),
                         [this, remains] { release_when_answered(remains); });
  }
  remains->segment->discard_pages();
  if (remains->keeps_addresses) keep(std::move(remains->segment));
}

}  // namespace gasket
