#pragma once

#include <optional>

#include "launcher/io/event_loop.h"
#include "launcher/job/exchanges.h"
#include "launcher/placement.h"

namespace gasket::launch {

struct FailurePolicy {
  bool tolerate = false;
  std::chrono::seconds grace{30};       // for a survivor to read its state vector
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

  // From now on the ranks end because they are told to, which is nobody's failure.
  void excuse_all();

  bool all_ended() const { return running_ == 0; }
  int exit_status() const;

 private:
  struct Member {
    Incarnation joins = 0;
    bool present = false;  // between init and term
    bool finished = false;
    bool died = false;
    bool lost = false;  // with its host
    bool excused = false;
    bool ended = false;
    int status = 0;
  };

  void leave(Rank rank, Parting parting);
  void end(Rank rank, int wait_status);
  void retire(Rank rank, int status, std::string_view how);
  void fail(Rank rank);
  std::string name(Rank rank) const;

  EventLoop& loop_;
  const Placement& placement_;
  FailurePolicy policy_;
  Handlers handlers_;
  Exchanges exchanges_;
  std::vector<Member> members_;
  Rank running_;
  std::optional<Rank> first_failure_;
  std::optional<Clock::time_point> last_watched_;
  Subscription grace_timer_;
};

}  // namespace gasket::launch
