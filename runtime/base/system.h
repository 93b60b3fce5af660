// Asking the operating system, where the answer may be "nothing".
#pragma once

#include <sched.h>

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/base/deadline.h"

namespace gasket {

// An environment variable; empty if unset. What users set belongs in runtime/config.
std::string variable(const char* name);

std::string host_name();

// Stops early once it has more than `limit` bytes. Nothing, with errno set, if a read fails.
std::optional<std::string> read_to_end(int descriptor, std::size_t limit = SIZE_MAX);

// A file of /proc or /sys; empty if it is missing or closed to us.
std::string read_kernel_file(const std::string& path);

// Reads a kernel file with a list such as "0-3,8". Empty if it is missing.
cpu_set_t cpus_listed_in(const std::string& path);

// The calling thread's affinity mask.
cpu_set_t allowed_cpus();

// For a descriptor that has hung up, and so would wake a sleeper for ever. It stays its owner's.
void silence(int descriptor);

// Waits for the `events` of poll(2). False at the deadline.
bool await_descriptor(int descriptor, short events, const Deadline& deadline);

}  // namespace gasket
