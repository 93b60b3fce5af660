#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launcher/agent/process_limits.h"
#include "launcher/placement.h"
#include "runtime/base/bytes.h"

namespace gasket::launch {

using Words = std::vector<std::string>;

enum class Binding : std::uint8_t { none, core, numa };
enum class Remote : std::uint8_t { ssh, srun };

// All that an agent is told. It travels over the agent's stdin, where no shell sees it.
struct Plan {
  static constexpr HostIndex kNoHost = UINT16_MAX;

  Bytes encode() const;
  static Plan decode(ByteReader& reader);

  const Words& command_of(Rank rank) const { return std::prev(commands.upper_bound(rank))->second; }

  Placement placement;
  std::map<Rank, Words> commands;  // each for its rank and those up to the next entry
  std::string directory;
  Words environment;  // NAME=VALUE: gaspi_run's own, for agents that do not inherit it
  std::optional<ProcessLimits> limits;  // likewise
  Words settings;                       // NAME=VALUE: for the ranks alone
  std::string agent_program;
  Words ssh_command;

  struct Options {
    std::chrono::seconds start_timeout{};
    std::chrono::seconds failure_timeout{};
    std::uint32_t fan_out = 0;
    std::int32_t inherited_input = -1;  // gaspi_run's stdin, as the local agent has it
    HostIndex local_host = kNoHost;     // needs neither ssh nor srun
    Remote remote = Remote::ssh;
    Binding binding = Binding::none;
    std::uint16_t terminal_output = false;
    std::uint16_t prompts = false;  // a person answers rank 0
  } options;
};

}  // namespace gasket::launch
