#include "launcher/job/roster.h"

#include <sys/wait.h>

#include <algorithm>

#include "launcher/io/child.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

// For the survivors' calls to fail, which takes a collective half a second, and for them to say so.
constexpr std::chrono::milliseconds kShortestGrace(1500);

}  // namespace

Roster::Roster(EventLoop& loop, const Placement& placement, FailurePolicy policy, Handlers handlers)
    : loop_(loop),
      placement_(placement),
      policy_(policy),
      handlers_(std::move(handlers)),
      exchanges_(placement.size(), handlers_.broadcast),
      deadlock_detector_(
          loop, {handlers_.broadcast, [this](bool can_recover) { on_deadlock(can_recover); }}),
      members_(placement.size()),
      running_(placement.size()) {}

void Roster::note(const Frame& frame) {
  const Rank rank = frame.subject;
  if (rank >= members_.size()) return;
  Member& member = members_[rank];
  ByteReader reader(frame.payload);
  switch (frame.kind) {
    case Kind::join:
      ++member.joins;
      if (!std::exchange(member.present, true)) ++present_;
      member.finished = false;
      member.may_read_states = true;
      if (last_to_leave_ == rank) last_to_leave_.reset();
      return watch_for_deadlock();
    case Kind::ignores_failures:
      member.may_read_states = false;
      return;
    case Kind::blocked: {
      const auto round = reader.get<std::uint32_t>();
      const bool may_wake = reader.get<std::uint8_t>() != 0;
      return deadlock_detector_.note_answer(rank, round, may_wake && member.may_read_states);
    }
    case Kind::contribution:
      return exchanges_.contribute(member.joins - 1, rank, frame.payload);
    case Kind::leave:
      return leave(rank, reader.get<Parting>());
    case Kind::ended:
      return end(rank, reader.get<int>());
    case Kind::kill:
      // Killing a rank that has died already does not undo its failure.
      member.excused = member.excused || !member.died;
      return handlers_.broadcast(frame);
    case Kind::failures_watched:
      member.last_read_states = loop_.now();
      return forget_failure();
    default:
      return;
  }
}

void Roster::leave(Rank rank, Parting parting) {
  Member& member = members_[rank];
  const Incarnation incarnation = member.joins - 1;
  if (std::exchange(member.present, false)) --present_;
  member.finished = parting == Parting::finished;
  if (member.finished) last_to_leave_ = rank;
  watch_for_deadlock();
  exchanges_.refuse(incarnation, text("{} {} during gaspi_proc_init", name(rank),
                                      parting == Parting::died ? "died" : "left the job"));
  if (member.finished) return;
  announce_death(rank);
  if (parting != Parting::died) return;
  member.died = true;
  fail(rank);
}

void Roster::end(Rank rank, int wait_status) {
  const Member& member = members_[rank];
  const int status = shell_status(wait_status);
  const bool vanished = member.died && status == 0;
  const std::string how = describe_end(wait_status);
  if (!member.excused && (status != 0 || vanished)) {
    handlers_.say(text("{} {}{}", name(rank), how, vanished ? " without gaspi_proc_term" : ""));
  }
  if (member.finished && status != 0) announce_death(rank);
  if (!member.excused && !member.died && WIFEXITED(wait_status) &&
      finishers_status_.value_or(0) == 0) {
    finishers_status_ = status;
  }
  retire(rank, vanished ? EXIT_FAILURE : status, how);
}

void Roster::lose_host(HostIndex host, std::string_view cause) {
  std::vector<std::string> lost;
  for (const Rank rank : placement_.ranks_on(host)) {
    if (members_[rank].ended) continue;
    members_[rank].lost = true;
    if (!members_[rank].excused) lost.push_back(std::to_string(rank));
    if (members_[rank].present) leave(rank, Parting::died);
    retire(rank, EXIT_FAILURE, "was lost with its host");
  }
  if (lost.empty()) return;
  handlers_.say(text("lost host {} with rank{} {}: {}", placement_.hosts()[host],
                     lost.size() > 1 ? "s" : "", join(lost, ", "), cause));
}

void Roster::retire(Rank rank, int status, std::string_view how) {
  Member& member = members_[rank];
  if (std::exchange(member.ended, true)) return;
  --running_;
  member.status = member.excused ? 0 : status;
  exchanges_.refuse_from(member.joins, text("{} {} before gaspi_proc_init", name(rank), how));
  if (member.status != 0 && !member.died) fail(rank);
  if (all_ended()) forget_failure();
  if (!early_timer_) end_job_unless_handled(false);
}

void Roster::announce_death(Rank rank) {
  const Incarnation incarnation = members_[rank].joins - 1;
  handlers_.broadcast(Frame::of(Kind::death, rank, incarnation, incarnation));
  if (last_to_leave_ == rank) last_to_leave_.reset();
}

void Roster::fail(Rank rank) {
  const Member& member = members_[rank];
  if (member.excused) return;
  if (!first_failure_) first_failure_ = rank;
  if (policy_.tolerate) return;
  if (unhandled_failure_) {
    if (!member.finished && members_[*unhandled_failure_].finished) unhandled_failure_ = rank;
    return;
  }
  // A survivor may have seen this death before we did.
  const auto lead = member.lost ? policy_.grace + policy_.host_silence : policy_.grace;
  const auto watches = [&](const Member& one) {
    return one.survives() && is_within(lead, one.last_read_states);
  };
  if (std::ranges::any_of(members_, watches)) return;
  unhandled_failure_ = rank;
  grace_timer_ = loop_.after(policy_.grace, [this] {
    end_job(text("no rank has read its state vector in the {} s since {} failed",
                 policy_.grace.count(), name(*unhandled_failure_)));
  });
  early_timer_ = loop_.after(kShortestGrace, [this] { end_job_unless_handled(false); });
  watch_for_deadlock();
}

// With `deadlocked`, the ranks between init and term are known not to handle it.
void Roster::end_job_unless_handled(bool deadlocked) {
  if (!unhandled_failure_ || !policy_.may_end_early) return;
  if (is_within(policy_.grace, last_warning_signal_)) return;
  const auto may_handle = [&](const Member& one) {
    return one.survives() && one.may_read_states && !(deadlocked && one.present);
  };
  if (std::ranges::any_of(members_, may_handle)) return;
  end_job(text("{} has failed, and {}", name(*unhandled_failure_),
               deadlocked ? "all other ranks wait without a timeout"
                          : "no other rank can read its state vector"));
}

void Roster::end_job(const std::string& cause) {
  // Ranks that have all called gaspi_proc_term wait for nobody, and may still be writing results.
  const bool harmless = members_[*unhandled_failure_].finished && present_ == 0;
  forget_failure();
  if (harmless) return;
  handlers_.end_job(cause + ", so the job is ended; --tolerate-failures would let it go on");
}

void Roster::forget_failure() {
  unhandled_failure_.reset();
  grace_timer_ = {};
  early_timer_ = {};
}

void Roster::watch_for_deadlock() {
  const bool matters = unhandled_failure_ || (last_to_leave_ && !has_named_leaver_);
  deadlock_detector_.watch(matters ? present_ : 0);
}

void Roster::on_deadlock(bool can_recover) {
  if (unhandled_failure_) {
    if (!can_recover) end_job_unless_handled(true);
  } else if (last_to_leave_ && !std::exchange(has_named_leaver_, true)) {
    handlers_.say(
        text("{} has left the job, and every rank that remains is in a call without a "
             "timeout; if they wait for it, they will wait for ever",
             name(*last_to_leave_)));
  }
  watch_for_deadlock();
}

bool Roster::is_within(Clock::duration span, const std::optional<Clock::time_point>& time) const {
  return time && loop_.now() - *time < span;
}

void Roster::excuse_all() {
  forget_failure();
  has_named_leaver_ = true;
  for (Member& member : members_) member.excused = true;
}

int Roster::exit_status() const {
  if (policy_.tolerate && finishers_status_) return *finishers_status_;
  if (first_failure_) return std::max(members_[*first_failure_].status, EXIT_FAILURE);
  return policy_.tolerate ? EXIT_FAILURE : EXIT_SUCCESS;
}

std::string Roster::name(Rank rank) const {
  return text("rank {} on {}", rank, placement_.hosts()[placement_.host_of(rank)]);
}

}  // namespace gasket::launch
