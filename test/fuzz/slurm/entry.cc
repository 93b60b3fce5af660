#include "launcher/slurm.h"
#include "runtime/base/text.h"
#include "test/fuzz/placement.h"

// The lines of the input are an allocation's nodes, its tasks for each, and the ranks to place.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  std::vector<std::string> lines = split(fuzz::text_of(data, size), '\n');
  lines.resize(3);
  ::setenv("SLURM_JOB_ID", "1", 1);
  ::setenv("SLURM_JOB_NODELIST", lines[0].c_str(), 1);
  ::setenv("SLURM_TASKS_PER_NODE", lines[1].c_str(), 1);
  const std::optional<Rank> ranks = whole_number(lines[2]);
  if (ranks && (*ranks == 0 || *ranks > kMaxRanks)) return 0;  // gaspi_run refuses these itself
  try {
    if (launch::slurm_nodes().empty()) return 0;
    const launch::Placement job = launch::slurm_placement(ranks);
    fuzz::require_startable(job);
    fuzz::require(!ranks || job.size() == *ranks, "every rank has a place");
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  return 0;
}
