#include "runtime/collective/group_table.h"

#include <algorithm>
#include <numeric>

namespace gasket {

GroupTable::GroupTable(const Group::Context& context, bool shares_memory)
    : context_(context), shares_memory_(shares_memory) {
  Slot& all = slots_.front();
  all.exists = true;
  all.draft.resize(context.job.size());
  std::iota(all.draft.begin(), all.draft.end(), 0);
  start_commit(0);
  all.group->commit_alone();
  all.committed = all.group.get();
}

Status GroupTable::create(std::uint8_t& id) {
  const std::lock_guard lock(mutex_);
  for (unsigned candidate = 0; candidate < context_.limits.groups; ++candidate) {
    if (std::exchange(slots_[candidate].exists, true)) continue;
    id = std::uint8_t(candidate);
    return Status::success;
  }
  return Status::too_many_groups;
}

Status GroupTable::add(std::uint8_t id, Rank rank) {
  const std::lock_guard lock(mutex_);
  Slot& slot = slots_[id];
  if (!slot.exists || slot.group) return Status::bad_group;
  const auto place = std::ranges::lower_bound(slot.draft, rank);
  if (rank >= context_.job.size() || (place != slot.draft.end() && *place == rank)) {
    return Status::bad_rank;
  }
  slot.draft.insert(place, rank);
  return Status::success;
}

Status GroupTable::start_commit(std::uint8_t id) {
  const std::lock_guard lock(mutex_);
  Slot& slot = slots_[id];
  if (slot.group) return Status::success;
  if (!slot.exists || !std::ranges::binary_search(slot.draft, context_.job.rank)) {
    return Status::bad_group;
  }
  // Groups match by their members and the number of earlier commits of those, never by local id.
  const Signature digest = sign(context_.job, "group", as_bytes(std::span(slot.draft)));
  const auto hash = ByteReader(bytes_of(digest)).get<std::uint64_t>();
  const std::uint64_t key = hash + commits_[hash]++;
  try {
    slot.group =
        std::make_unique<Group>(context_, id, Team(context_.job, slot.draft, key, shares_memory_));
  } catch (...) {
    // The others are waiting, and must hear of it.
    context_.membership.abandon_group(key);
    throw;
  }
  slot.draft = std::vector<Rank>();
  return Status::success;
}

Status GroupTable::commit(std::uint8_t id, const Deadline& deadline) {
  Slot& slot = slots_[id];
  const Turn turn(slot, Activity::setup);
  if (!turn) return Status::collective_active;
  Status status = start_commit(id);
  if (status == Status::success) status = slot.group->commit(deadline);
  if (status == Status::success) slot.committed = slot.group.get();
  return status;
}

Status GroupTable::remove(std::uint8_t id) {
  Slot& slot = slots_[id];
  if (id == 0) return Status::bad_group;
  const std::array<Turn, std::size_t(Activity::count)> turns = {{{slot, Activity::setup},
                                                                 {slot, Activity::barrier},
                                                                 {slot, Activity::reduction},
                                                                 {slot, Activity::extension}}};
  if (!std::ranges::all_of(turns, &Turn::operator bool)) return Status::collective_active;

  std::unique_lock lock(mutex_);
  if (!slot.exists) return Status::bad_group;
  slot.committed = nullptr;
  lock.unlock();  // withdrawing polls, and so may run the program's handlers
  if (slot.group) slot.group->withdraw();
  lock.lock();
  slot.group.reset();
  slot.draft.clear();
  slot.exists = false;
  return Status::success;
}

unsigned GroupTable::count() {
  const std::lock_guard lock(mutex_);
  return unsigned(std::ranges::count(slots_, true, &Slot::exists));
}

Status GroupTable::members(std::uint8_t id, std::vector<Rank>& ranks) {
  const std::lock_guard lock(mutex_);
  const Slot& slot = slots_[id];
  if (!slot.exists) return Status::bad_group;
  ranks = slot.group ? slot.group->team().ranks : slot.draft;
  return Status::success;
}

}  // namespace gasket
