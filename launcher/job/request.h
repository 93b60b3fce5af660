#pragma once

#include <optional>

#include "launcher/agent/plan.h"

namespace gasket::launch {

// The options of gaspi_run that say what is to run, and where.
struct Request {
  Words command;  // with a program file, more arguments for each of its programs
  std::string program_file;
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

// As Plan has them. Throws Error.
std::map<Rank, Words> rank_commands(const Request& request, Rank ranks);

// Throws Error.
Plan make_plan(const Request& request);

}  // namespace gasket::launch
