#include "runtime/collective/agreement.h"

#include <algorithm>

#include "runtime/config/log.h"

namespace gasket {
namespace {

// More than a member that only sends can be ahead of its receiver.
constexpr std::uint64_t kPastCallsKept = 32;

constexpr std::size_t kClosedGroupsKept = 64;

}  // namespace

bool Agreement::compare(Rank member, const NumberedCall& call) {
  const std::lock_guard lock(lock_);
  const auto activity = std::size_t(call.call.activity());
  std::vector<MemberCall>& known = known_calls_[activity];
  const std::uint64_t begun = calls_begun_[activity].load(std::memory_order_relaxed);
  if (!known.empty() && known.front().call.sequence + 2 * kPastCallsKept < begun) {
    std::erase_if(
        known, [&](const MemberCall& past) { return past.call.sequence + kPastCallsKept < begun; });
  }

  auto place = known.end();
  while (place != known.begin() && place[-1].call.sequence >= call.sequence) --place;
  if (place == known.end() || place->call.sequence != call.sequence) {
    place = known.insert(place, {member, call});
    if (closed_) fail_if_missed(*place);
  } else if (place->call != call) {
    fail_for_calls(*place, {member, call});
  }
  return !failed_;
}

void Agreement::send_stall_report(Rank peer, const NumberedCall& call, bool is_blocked) {
  StallReport report{group_key_, call, {}, is_blocked ? 1U : 0U};
  std::ranges::copy(calls_begun_, report.calls_begun.begin());
  if (!membership_.state(peer).gone()) channel_.send(peer, Topic::stall_report, bytes_of(report));
}

void Agreement::take_stall_report(Rank sender, const StallReport& report) {
  compare(sender, report.call);
  const std::lock_guard lock(lock_);
  if (report.is_blocked != 0) {
    blocked_members_[sender] = report;
  } else {
    blocked_members_.erase(sender);
  }
}

void Agreement::check_for_deadlock(const NumberedCall& call) {
  const std::lock_guard lock(lock_);
  for (const auto& [member, report] : blocked_members_) {
    if (report.calls_begun[std::size_t(call.call.activity())] < call.sequence &&
        !has_begun(report.call)) {
      fail(text("rank {} is blocked in {}, and rank {} in {}", self_, describe(call.call), member,
                describe(report.call.call)));
    }
  }
}

void Agreement::reject_message(Rank sender, const NumberedCall& sent, std::uint64_t size,
                               const NumberedCall& expected, std::uint64_t expected_size) {
  compare(sender, sent);
  // The sender has finished the expected call with other arguments. The member that it sent those
  // to, or the sender itself on a stall report, can name both.
  if (sent.sequence > expected.sequence) return;
  const std::lock_guard lock(lock_);
  if (sent != expected) return fail_for_calls({self_, expected}, {sender, sent});
  fail(text("in {}, rank {} sends {} bytes and rank {} expects {}", describe(sent.call), sender,
            size, self_, expected_size));
}

void Agreement::close() {
  const std::lock_guard lock(lock_);
  closed_ = true;
  for (std::vector<MemberCall>& known : known_calls_) {
    if (!known.empty()) fail_if_missed(known.back());
  }
}

void Agreement::fail(const std::string& disagreement) {
  if (std::exchange(failed_, true)) return;
  log::error("a group has failed because its members disagree: {}", disagreement);
  membership_.abandon_group(group_key_);
}

void Agreement::fail_for_calls(const MemberCall& one, const MemberCall& other) {
  const auto tell = [](const MemberCall& made) {
    return text("call {} of rank {} is {}", made.call.sequence, made.member,
                describe(made.call.call));
  };
  fail(text("{}, but {}", tell(one), tell(other)));
}

// No error: deleting a group is how a program gives up on it.
void Agreement::fail_if_missed(const MemberCall& awaited) {
  if (has_begun(awaited.call)) return;
  log::info("rank {} has called {} on a group that this rank has deleted", awaited.member,
            describe(awaited.call.call));
  membership_.abandon_group(group_key_);
}

AgreementTable::AgreementTable(const Job& job, Channel& channel, Membership& membership)
    : job_(job), channel_(channel), membership_(membership) {
  channel.on(Topic::stall_report, [this](const ControlMessage& message) {
    const auto report = ByteReader(message.bytes).get<Agreement::StallReport>();
    if (const auto agreement = find(report.group_key))
      agreement->take_stall_report(message.sender, report);
  });
}

std::shared_ptr<Agreement> AgreementTable::open(std::uint64_t group_key) {
  auto agreement = std::make_shared<Agreement>(membership_, channel_, job_.rank, group_key);
  const std::lock_guard lock(mutex_);
  return agreements_[group_key] = std::move(agreement);
}

void AgreementTable::close(std::uint64_t group_key) {
  find(group_key)->close();
  const std::lock_guard lock(mutex_);
  closed_.push_back(group_key);
  if (closed_.size() <= kClosedGroupsKept) return;
  agreements_.erase(closed_.front());
  closed_.pop_front();
}

std::shared_ptr<Agreement> AgreementTable::find(std::uint64_t group_key) {
  const std::lock_guard lock(mutex_);
  const auto found = agreements_.find(group_key);
  return found != agreements_.end() ? found->second : nullptr;
}

}  // namespace gasket
