#pragma once

#include <sys/types.h>

#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// An agent's first words. The number is raised by any change to the frames or the plan.
inline constexpr std::string_view kAgentGreeting = "\1gasket agent 3\n";

// Beyond this a host's ranks wait for the reader, so that news of a death never queues behind much.
inline constexpr std::int64_t kOutputWindow = 512 << 10;

// The agents below gaspi_run or an agent. Their owner is given their frames, and `host_lost` for
// each host whose agent is gone before `finish`.
class Agents {
 public:
  Agents() = default;
  Agents(const Agents&) = delete;
  Agents& operator=(const Agents&) = delete;
  virtual ~Agents() = default;

  // To all, or at least to the host that the frame names.
  virtual void send(const Frame& frame) = 0;

  // Tells them that this process may be stopped, or runs again.
  virtual void set_suspended(bool suspended) = 0;

  // Call it with every child that has been reaped.
  virtual void note_end(pid_t process) = 0;

  // No agent is left, nor any ssh or srun.
  virtual bool empty() const = 0;
};

}  // namespace gasket::launch
