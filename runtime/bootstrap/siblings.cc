#include "runtime/bootstrap/siblings.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

// Empty if the process is gone or hidden.
std::string status_field(std::string_view process, std::string_view name) {
  for (const std::string& line : split(read_kernel_file(text("/proc/{}/status", process)), '\n')) {
    if (line.starts_with(text("{}:", name))) return std::string(trim(line.substr(name.size() + 1)));
  }
  return "";
}

// A process whose first thread alone has ended shows as a zombie too.
bool is_alive(std::string_view process) {
  return !status_field(process, "State").starts_with('Z') ||
         status_field(process, "Threads") != "1";
}

std::size_t ranks_started_by(std::string_view launcher) {
  if (launcher == "hydra_pmi_proxy") return whole_number(variable("MPI_LOCALNRANKS")).value_or(0);
  return launcher == "slurmstepd" ? split(variable("SLURM_GTIDS"), ',').size() : 0;
}

}  // namespace

std::string process_name(pid_t process) { return status_field(std::to_string(process), "Name"); }

bool has_lost_a_rank(std::string_view launcher) {
  // There may be wrappers in between.
  std::string child = std::to_string(::getpid());
  std::string parent = status_field(child, "PPid");
  while (!parent.empty() && status_field(parent, "Name") != launcher) {
    child = std::exchange(parent, status_field(parent, "PPid"));
  }
  if (parent.empty()) return false;
  const auto children = split(read_kernel_file(text("/proc/{0}/task/{0}/children", parent)), ' ');
  return std::ranges::contains(children, child) &&
         std::size_t(std::ranges::count_if(children, is_alive)) < ranks_started_by(launcher);
}

}  // namespace gasket::launch
