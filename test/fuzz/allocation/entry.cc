#include "launcher/allocation.h"
#include "runtime/base/text.h"
#include "test/fuzz/placement.h"

namespace gasket {
namespace {

void place(std::optional<Rank> ranks) try {
  const auto job = launch::place_in_allocation(ranks);
  if (!job) return;
  fuzz::require_startable(*job);
  fuzz::require(!ranks || job->size() == *ranks, "every rank has a place");
} catch (const Error& error) {
  fuzz::require_one_line(error.what());
}

}  // namespace
}  // namespace gasket

// For Slurm, the lines of the input are the nodes, the tasks for each, and the ranks to place. LSF
// gets the first line, and the others all of it as their file.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  std::vector<std::string> lines = split(fuzz::text_of(data, size), '\n');
  lines.resize(3);
  const std::optional<Rank> ranks = whole_number(lines[2]);
  if (ranks && (*ranks == 0 || *ranks > kMaxRanks)) return 0;  // gaspi_run refuses these itself
  ::setenv("SLURM_JOB_NODELIST", lines[0].c_str(), 1);
  ::setenv("SLURM_TASKS_PER_NODE", lines[1].c_str(), 1);
  const fuzz::InputFile file(data, size);
  for (const auto& [name, value] : {std::pair<const char*, std::string>{"SLURM_JOB_ID", "1"},
                                    {"LSB_MCPU_HOSTS", lines[0]},
                                    {"PBS_NODEFILE", file.path()},
                                    {"PE_HOSTFILE", file.path()}}) {
    ::setenv(name, value.c_str(), 1);
    place(ranks);
    ::unsetenv(name);
  }
  return 0;
}
