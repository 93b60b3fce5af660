#pragma once

#include <list>
#include <map>
#include <optional>

#include "launcher/agent/agents.h"
#include "launcher/agent/plan.h"
#include "launcher/io/line_pump.h"
#include "launcher/io/link.h"

namespace gasket::launch {

inline constexpr const char* kAgentFlag = "--agent";

// The agents that gaspi_run, or an agent, starts on this host or by ssh. Each of them starts a
// share of the rest.
class Subtree final : public Agents {
 public:
  // Throws Error.
  Subtree(EventLoop& loop, const Plan& plan, std::vector<HostIndex> hosts,
          std::function<void(const Frame&)> upward);

  void send(const Frame& frame) override;
  void set_suspended(bool suspended) override;
  void note_end(pid_t process) override;
  bool empty() const override { return branches_.empty() && processes_.empty(); }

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
  void drop(Branch& branch, const std::string& cause);
  bool is_local(const Branch& branch) const;

  EventLoop& loop_;
  const Plan& plan_;
  std::function<void(const Frame&)> upward_;
  std::list<Branch> branches_;
  std::map<HostIndex, Branch*> routes_;
  std::map<pid_t, Subscription> processes_;  // with the timer that kills one that lingers
  bool finishing_ = false;
};

}  // namespace gasket::launch
