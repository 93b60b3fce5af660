// What the tracer learns from its surroundings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gasket::trace {

struct Placement {
  std::uint64_t rank = 0;
  std::uint64_t ranks = 1;
  bool first_on_host = true;
};

// What the launcher says. It is known before the program initialises, and needs no MPI handle.
Placement launcher_placement();

// A text that all ranks of this run share, or none.
std::string job_identity();

// A text that two processes share if their clocks are the same.
std::string clock_identity();

// Whether the kernel itself keeps time by the CPU's counter, which is then even across cores.
bool cpu_counter_is_reliable();

std::string trace_folder();
bool summary_is_wanted();

void warn(std::string_view message);

}  // namespace gasket::trace
