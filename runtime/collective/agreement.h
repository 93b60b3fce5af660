// Finds members of a group that make different collective calls, and fails the group for it.
//
// Data is taken only from a message that names the receiver's own call. That keeps results right,
// but members that disagree may never exchange a message. So a member also compares the calls named
// by messages that it does not expect, and one that has stalled names its call to the member that
// it waits for, over the control channel.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "runtime/collective/call.h"
#include "runtime/control/membership.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

// What this rank knows of the calls on one group. Safe from any thread.
class Agreement {
 public:
  template <typename T>
  using ByActivity = std::array<T, std::size_t(Activity::count)>;

  struct StallReport {
    std::uint64_t group_key;
    NumberedCall call;
    ByActivity<std::uint64_t> calls_begun;
    std::uint64_t is_blocked;  // 1 if its sender will begin no other call until this one ends
  };

  Agreement(Membership& membership, Channel& channel, Rank self, std::uint64_t group_key)
      : membership_(membership), channel_(channel), self_(self), group_key_(group_key) {}

  // Numbers a call that this member begins.
  [[gnu::always_inline]] NumberedCall begin(const CollectiveCall& call) {
    if (!has_one_thread()) [[unlikely]]
      only_thread_.store(nullptr, std::memory_order_relaxed);
    std::atomic<std::uint64_t>& begun = calls_begun_[std::size_t(call.activity())];
    const std::uint64_t sequence = begun.load(std::memory_order_relaxed) + 1;
    begun.store(sequence, std::memory_order_relaxed);
    return {sequence, call};
  }

  // Whether the calling thread has made the group and begun every call on it.
  bool has_one_thread() const {
    return only_thread_.load(std::memory_order_relaxed) == &this_thread_slot();
  }

  // Records a member's call. False, and the group has failed, if another's of that number differs.
  bool compare(Rank member, const NumberedCall& call);
  bool compare_own(const NumberedCall& call) { return compare(self_, call); }

  void send_stall_report(Rank peer, const NumberedCall& call, bool is_blocked);
  void take_stall_report(Rank sender, const StallReport& report);

  // For a member that is blocked in `call`: fails the group if another is blocked in a different
  // activity, and each needs a call that the other has not begun.
  void check_for_deadlock(const NumberedCall& call);

  // A message of `size` bytes for the call `sent` has met a receive that it does not match.
  void reject_message(Rank sender, const NumberedCall& sent, std::uint64_t size,
                      const NumberedCall& expected, std::uint64_t expected_size);

  // This member will begin no more calls, so one that waits for that must fail.
  void close();
  bool is_closed() const { return closed_; }

 private:
  struct MemberCall {
    Rank member;
    NumberedCall call;
  };

  bool has_begun(const NumberedCall& call) const {
    return call.sequence <=
           calls_begun_[std::size_t(call.call.activity())].load(std::memory_order_relaxed);
  }

  // These need the lock.
  void fail(const std::string& disagreement);
  void fail_for_calls(const MemberCall& one, const MemberCall& other);
  void fail_if_missed(const MemberCall& awaited);

  Membership& membership_;
  Channel& channel_;
  const Rank self_;
  const std::uint64_t group_key_;
  std::atomic<const ThreadSlot*> only_thread_{&this_thread_slot()};
  ByActivity<std::atomic<std::uint64_t>> calls_begun_{};

  SpinLock lock_;
  ByActivity<std::vector<MemberCall>> known_calls_;  // the first heard of each number, ascending
  std::map<Rank, StallReport> blocked_members_;
  std::atomic<bool> closed_{false};
  bool failed_ = false;
};

// The agreements of this rank's groups and of those lately deleted, by their keys.
class AgreementTable {
 public:
  AgreementTable(const Job& job, Channel& channel, Membership& membership);

  std::shared_ptr<Agreement> open(std::uint64_t group_key);
  void close(std::uint64_t group_key);

  // May be null.
  std::shared_ptr<Agreement> find(std::uint64_t group_key);

 private:
  const Job& job_;
  Channel& channel_;
  Membership& membership_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Agreement>> agreements_;
  std::deque<std::uint64_t> closed_;
};

}  // namespace gasket
