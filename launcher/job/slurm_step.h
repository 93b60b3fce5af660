#pragma once

#include <map>
#include <optional>

#include "launcher/agent/agents.h"
#include "launcher/agent/plan.h"
#include "launcher/io/frame_receiver.h"
#include "launcher/io/frame_sender.h"
#include "launcher/io/line_pump.h"

namespace gasket::launch {

// All the agents as the tasks of one Slurm step: only within a step do nodes share a Slingshot VNI.
// srun copies its stdin to every task, and merges what they write.
class SlurmStep final : public Agents {
 public:
  // Throws Error.
  SlurmStep(EventLoop& loop, const Plan& plan, std::function<void(const Frame&)> upward);

  void send(const Frame& frame) override;
  void set_suspended(bool suspended) override;
  void note_end(pid_t process) override;
  bool empty() const override { return srun_ == 0; }

 private:
  // In the order in which they are reached.
  enum class Stage { silent, started, answered, over };

  struct Node {
    Stage stage = Stage::silent;
    std::optional<FrameReceiver> receiver;
  };

  void add_node(HostIndex host);
  void take_line(std::string_view line);
  void remark(std::string_view lines) const;
  void drop_up_to(Stage stage, const std::string& cause);
  void drop(HostIndex host, const std::string& cause);

  EventLoop& loop_;
  const Plan& plan_;
  std::function<void(const Frame&)> upward_;
  std::vector<Node> nodes_;
  std::map<std::string_view, HostIndex> hosts_by_name_;
  std::size_t nodes_left_;
  std::size_t nodes_signed_off_ = 0;
  bool finishing_ = false;
  pid_t srun_ = 0;  // 0 once it has been reaped
  std::optional<FrameSender> orders_;
  std::optional<LinePump> output_;
  std::optional<LinePump> errors_;
  Subscription start_timer_;
  Subscription kill_timer_;
};

}  // namespace gasket::launch
