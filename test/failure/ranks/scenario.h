// What the ranks of the failure suite's jobs do. A rank whose scenario returns has passed.
#pragma once

#include <GASPI.h>
#include <GASPIX.h>
#include <GASPI_Ext.h>

#include <string>
#include <vector>

#include "test/conformance/harness/segment.h"

namespace gasket::test {

using Arguments = std::vector<std::string>;

// Registers a scenario, when defined at namespace scope.
struct Scenario {
  Scenario(const char* name, void (*play)(const Arguments& arguments));
};

// The rank as the launcher gives it, for use before gaspi_proc_init.
gaspi_rank_t launched_rank();

void join_job(Place place = {});
void leave_job(Place place = {});

// Makes a segment on every rank, filled with the pattern of its rank's number. Unlike a `Segment`
// it needs no farewell, and lasts until the rank leaves the job.
void make_lasting_segment(gaspi_segment_id_t id, std::size_t size, Memory memory);

// Its parts, without the barrier. The segment is allocated if `bound` is null.
std::byte* lasting_memory(std::size_t size);
gaspi_return_t try_lasting_segment(gaspi_segment_id_t id, std::size_t size, std::byte* bound);

Ranks all_ranks_but(gaspi_rank_t missing);

// Collective: the process id of a rank.
pid_t process_of(gaspi_rank_t rank);

// Stops a rank of this job for as long as it lives.
class Stopped {
 public:
  explicit Stopped(pid_t process);
  Stopped(const Stopped&) = delete;
  Stopped& operator=(const Stopped&) = delete;
  ~Stopped();

 private:
  pid_t process_;
};

// Checked traffic among all ranks.
void work_a_little();

// The members form a group, and all their checked traffic must succeed.
void work_with(const Ranks& members);

// What the others find after `dead` has died, and that they can work on without it. Segment 0 must
// be on every rank.
void carry_on_without(gaspi_rank_t dead);

}  // namespace gasket::test
