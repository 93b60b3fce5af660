#include "launcher/job/roster.h"

#include "launcher/io/child.h"
#include "runtime/base/text.h"

namespace gasket::launch {

Roster::Roster(EventLoop& loop, const Placement& placement, FailurePolicy policy, Handlers handlers)
    : loop_(loop),
      placement_(placement),
      policy_(policy),
      handlers_(std::move(handlers)),
      exchanges_(placement.size(), handlers_.broadcast),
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
      member.present = true;
      member.finished = false;
      return;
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
      last_watched_ = Clock::now();
      grace_timer_ = {};
      return;
    default:
      return;
  }
}

void Roster::leave(Rank rank, Parting parting) {
  Member& member = members_[rank];
  const Incarnation incarnation = member.joins - 1;
  member.present = false;
  member.finished = parting == Parting::finished;
  exchanges_.refuse(incarnation, text("{} {} during gaspi_proc_init", name(rank),
                                      parting == Parting::died ? "died" : "left the job"));
  if (member.finished) return;
  handlers_.broadcast(Frame::of(Kind::death, rank, incarnation, incarnation));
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
  if (all_ended()) grace_timer_ = {};
}

void Roster::fail(Rank rank) {
  const Member& member = members_[rank];
  if (member.excused) return;
  if (!first_failure_) first_failure_ = rank;
  // Nobody waits for a rank that has left in good order. And a survivor may have seen this death
  // before we did.
  const auto lead = member.lost ? policy_.grace + policy_.host_silence : policy_.grace;
  const bool watched = last_watched_ && Clock::now() - *last_watched_ < lead;
  if (policy_.tolerate || member.finished || watched || grace_timer_) return;
  grace_timer_ = loop_.after(policy_.grace, [this, rank] {
    handlers_.end_job(
        text("no rank has read its state vector in the {} s since {} failed, so the job is ended; "
             "--tolerate-failures would let it go on",
             policy_.grace.count(), name(rank)));
  });
}

void Roster::excuse_all() {
  grace_timer_ = {};
  for (Member& member : members_) member.excused = true;
}

int Roster::exit_status() const {
  if (policy_.tolerate) return members_.front().status;
  return first_failure_ ? std::max(members_[*first_failure_].status, EXIT_FAILURE) : EXIT_SUCCESS;
}

std::string Roster::name(Rank rank) const {
  return text("rank {} on {}", rank, placement_.hosts()[placement_.host_of(rank)]);
}

}  // namespace gasket::launch
