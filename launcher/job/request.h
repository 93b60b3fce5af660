#pragma once

#include <optional>

#include "launcher/agent/plan.h"

namespace gasket::launch {

// The options of gaspi_run that say what is to run, and where.
struct Request {
  Words command;
  std::string first_program;
  std::string machine_file;
  std::optional<Rank> ranks;
  std::string transport;
  std::string trace_folder;
  Binding binding = Binding::none;
  bool debug = false;
  std::uint32_t fan_out = 32;
  std::chrono::seconds start_timeout{20};
};

// These throw Error, and neither contacts anybody.
Placement place_ranks(const Request& request);
Plan make_plan(const Request& request);

// Whether a name or address plainly means this host. It asks no name server.
bool is_this_host(const std::string& name);

// The words of GASPI_SSH.
Words configured_ssh_command();

}  // namespace gasket::launch
