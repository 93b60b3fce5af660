#pragma once

#include <optional>

#include "launcher/io/event_loop.h"
#include "launcher/job/deadlock_detector.h"
#include "launcher/job/exchanges.h"
#include "launcher/placement.h"

namespace gasket::launch {

struct FailurePolicy {
  bool tolerate = false;
  std::chrono::seconds grace{30};       // for a survivor to read its state vector
  bool may_end_early = true;            // when it is certain that none will
  std::chrono::seconds host_silence{};  // before a host is lost; the ranks may notice it sooner
};

// What has become of each rank, who must be told, and the exit status that follows.
class Roster {
 public:
  struct Handlers {
    std::function<void(const Frame&)> broadcast;
    std::function<void(const std::string&)> say;
    std::function<void(const std::string& cause)> end_job;
  };

  Roster(EventLoop& loop, const Placement& placement, FailurePolicy policy, Handlers handlers);

  // Takes the frames that are about a rank.
  void note(const Frame& frame);
  void lose_host(HostIndex host, std::string_view cause);

  // The ranks may now be saving their state, and end one by one.
  void note_warning_signal() { last_warning_signal_ = loop_.now(); }

  // From now on the ranks end because they are told to, which is nobody's failure.
  void excuse_all();

  bool all_ended() const { return running_ == 0; }
  int exit_status() const;

 private:
  struct Member {
    Incarnation joins = 0;
    bool present = false;  // between init and term
    bool finished = false;
    bool died = false;  // between init and term
    bool lost = false;  // with its host
    bool may_read_states = true;
    std::optional<Clock::time_point> last_read_states;
    bool excused = false;
    bool ended = false;
    int status = 0;

    bool survives() const { return !died && !ended; }
  };

  void leave(Rank rank, Parting parting);
  void end(Rank rank, int wait_status);
  void retire(Rank rank, int status, std::string_view how);
  void announce_death(Rank rank);
  void fail(Rank rank);
  void end_job_unless_handled(bool deadlocked);
  void end_job(const std::string& cause);
  void forget_failure();
  void watch_for_deadlock();
  void on_deadlock(bool can_recover);
  bool is_within(Clock::duration span, const std::optional<Clock::time_point>& time) const;
  std::string name(Rank rank) const;

  EventLoop& loop_;
  const Placement& placement_;
  FailurePolicy policy_;
  Handlers handlers_;
  Exchanges exchanges_;
  DeadlockDetector deadlock_detector_;
  std::vector<Member> members_;
  Rank running_;
  Rank present_ = 0;
  std::optional<Rank> first_failure_;
  std::optional<int> finishers_status_;  // the first that is not 0, if any
  std::optional<Rank> last_to_leave_;
  bool has_named_leaver_ = false;
  std::optional<Clock::time_point> last_warning_signal_;

  // While no survivor has read its state vector.
  std::optional<Rank> unhandled_failure_;
  Subscription grace_timer_;
  Subscription early_timer_;
};

}  // namespace gasket::launch
