#include "runtime/memory/deleted_segments.h"

namespace gasket {

void DeletedSegments::add(Remains remains) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(remains));
  release_answered();
}

void DeletedSegments::keep(std::unique_ptr<Segment> segment) {
  const std::lock_guard lock(mutex_);
  kept_.push_back(std::move(segment));
}

void DeletedSegments::withdraw_all() {
  const std::lock_guard lock(mutex_);
  for (Remains& remains : waiting_) remains.segment->withdraw();
}

// The pages stay too, because a peer that is in the middle of a read must get the true bytes.
void DeletedSegments::release_answered() {
  waiting_.remove_if([this](Remains& remains) {
    if (!remains.revocation.is_over()) return false;
    remains.keeps_addresses |= !remains.revocation.is_confirmed();
    remains.segment->discard_pages();
    if (remains.keeps_addresses && remains.segment->name().id < kFirstWindow) {
      kept_.push_back(std::move(remains.segment));
    }
    return true;
  });
  if (waiting_.empty() || std::exchange(looks_again_, true)) return;
  events_.after(std::chrono::milliseconds(100), [this] {
    const std::lock_guard lock(mutex_);
    looks_again_ = false;
    release_answered();
  });
}

}  // namespace gasket
