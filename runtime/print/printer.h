#pragma once

#include <sched.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/job.h"

namespace gasket::print {

// Gives `message`, with this rank's prefix, to the gaspi_logger on the host of `target`. What no
// logger confirms goes to stdout. Safe from any thread.
void to_logger(const Job& job, Rank target, std::uint16_t port, std::string_view message);

void to_stdout(std::string_view message);

// As in "0-3,8".
std::string cpu_list(const cpu_set_t& cpus);

}  // namespace gasket::print
