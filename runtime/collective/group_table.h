#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/collective/group.h"

namespace gasket {

// This rank's groups, by their local ids.
class GroupTable {
 public:
  // Makes the group of all ranks.
  GroupTable(const Group::Context& context, bool shares_memory);

  Status create(std::uint8_t& id);
  Status add(std::uint8_t id, Rank rank);
  Status commit(std::uint8_t id, const Deadline& deadline);
  Status remove(std::uint8_t id);

  unsigned count();
  Status members(std::uint8_t id, std::vector<Rank>& ranks);

  // Calls `body` with a committed group, unless another thread is in that activity.
  template <typename Body>
  Status use(std::uint8_t id, Activity activity, Body body) {
    const Turn turn(slots_[id], activity);
    return turn ? call(slots_[id], body) : Status::collective_active;
  }

  // Like `use`, but waits for the other thread. GPI-2 does, and programs rely on it.
  template <typename Body>
  [[gnu::always_inline]] Status use_in_turn(std::uint8_t id, Activity activity,
                                            const Deadline& deadline, Body body) {
    Turn turn(slots_[id], activity);
    if (!turn) [[unlikely]] {
      const Status status =
          context_.progress.wait_until(deadline, [&] { return turn.ask_again(); });
      if (status != Status::success) return status;
    }
    return call(slots_[id], body);
  }

 private:
  struct alignas(kCacheSeparation) Slot {
    std::array<std::atomic<bool>, std::size_t(Activity::count)> busy{};
    std::atomic<Group*> committed{nullptr};

    bool exists = false;
    std::vector<Rank> draft;  // ascending; until the commit starts
    std::unique_ptr<Group> group;
  };

  class Turn {
   public:
    Turn(Slot& slot, Activity activity)
        : busy_(slot.busy[std::size_t(activity)]),
          granted_(!busy_.exchange(true, std::memory_order_acquire)) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (granted_) busy_.store(false, std::memory_order_release);
    }
    explicit operator bool() const { return granted_; }
    bool ask_again() { return granted_ = !busy_ && !busy_.exchange(true); }

   private:
    std::atomic<bool>& busy_;
    bool granted_;
  };

  template <typename Body>
  [[gnu::always_inline]] static Status call(const Slot& slot, Body& body) {
    Group* group = slot.committed.load(std::memory_order_acquire);
    return group != nullptr ? body(*group) : Status::bad_group;
  }

  Status start_commit(std::uint8_t id);

  const Group::Context context_;
  const bool shares_memory_;
  std::mutex mutex_;
  std::array<Slot, 256> slots_;
  std::map<std::uint64_t, std::uint64_t> commits_;  // by a hash of the members
};

}  // namespace gasket
