#pragma once

#include <list>
#include <map>
#include <optional>

#include "launcher/agent/plan.h"
#include "launcher/io/line_pump.h"
#include "launcher/io/link.h"

namespace gasket::launch {

inline constexpr const char* kAgentFlag = "--agent";

// An agent's first words. The number is raised by any change to the frames or the plan.
inline constexpr std::string_view kAgentGreeting = "\1gasket agent 2\n";

// The agents that gaspi_run, or an agent, starts itself. Each of them starts a share of the rest.
class Subtree {
 public:
  // `upward` gets the agents' frames, and `host_lost` for each host whose agent is gone before
  // `finish`. Throws Error.
  Subtree(EventLoop& loop, const Plan& plan, std::vector<HostIndex> hosts,
          std::function<void(const Frame&)> upward);
  Subtree(const Subtree&) = delete;
  Subtree& operator=(const Subtree&) = delete;

  // To the host that the frame names, or else to all.
  void send(const Frame& frame);

  // Call it with every child that has been reaped.
  void note_end(pid_t process);

  // No agent is left, nor any ssh or srun.
  bool empty() const { return branches_.empty() && processes_.empty(); }

 private:
  struct Branch {
    std::vector<HostIndex> hosts;  // the agent's own comes first
    pid_t process = 0;
    bool answered = false;
    std::optional<Link> link;
    std::optional<LinePump> remarks;
    Subscription start_timer;
  };

  void start_shares(const std::vector<HostIndex>& hosts, ByteView encoded_plan);
  void start(std::vector<HostIndex> hosts, ByteView encoded_plan);
  void receive(Branch& branch, const Frame& frame);
  void watch_silence(Branch& branch) const;
  void drop(Branch& branch, const std::string& cause);
  bool is_local(const Branch& branch) const;

  EventLoop& loop_;
  const Plan& plan_;
  std::function<void(const Frame&)> upward_;
  std::list<Branch> branches_;
  std::map<HostIndex, Branch*> routes_;
  std::map<pid_t, Subscription> processes_;  // with the timer that kills one that lingers
  bool finishing_ = false;
  bool suspended_ = false;
};

}  // namespace gasket::launch
