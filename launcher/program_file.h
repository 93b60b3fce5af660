#pragma once

#include <string>
#include <vector>

#include "runtime/base/rank.h"

namespace gasket::launch {

// Reads the file of --multi-prog, which is Slurm's: a line is `RANKS PROGRAM [ARGUMENT...]`.
// Returns the command of each of the job's ranks. Throws Error with the file, line and cause.
std::vector<std::vector<std::string>> read_program_file(const std::string& path, Rank ranks);

}  // namespace gasket::launch
