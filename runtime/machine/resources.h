// What this process may use of its machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/base/system.h"

namespace gasket {

// How many CPUs' worth of time the process's cgroups allow, if they limit it.
std::optional<double> cpu_quota();

// Empty if there is no such node.
cpu_set_t cpus_of_numa_node(unsigned node);

// The NUMA node that holds all the allowed CPUs, or -1.
int bound_numa_node();

// The bytes that can still be touched without waking the OOM killer.
std::uint64_t memory_headroom();

// Equal for processes on one running kernel, and in one network namespace of it.
std::string kernel_identity();
std::uint64_t network_namespace_identity();

// Raises the soft limit on open files to `wanted`, as far as the hard limit allows.
void allow_open_files(std::uint64_t wanted);

}  // namespace gasket
