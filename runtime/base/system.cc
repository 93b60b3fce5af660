#include "runtime/base/system.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>

#include <array>
#include <cstdlib>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/text.h"

namespace gasket {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

std::optional<std::string> read_to_end(int descriptor, std::size_t limit) {
  std::string content;
  std::array<char, 4096> chunk;  // a program's thread may have a small stack
  while (content.size() <= limit) {
    const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) content.append(chunk.data(), std::size_t(count));
  }
  return content;
}

std::string read_kernel_file(const std::string& path) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return read_to_end(file.get()).value_or("");
}

cpu_set_t cpus_listed_in(const std::string& path) {
  cpu_set_t cpus{};
  for (const std::string& range : split(read_kernel_file(path), ',')) {
    const std::vector<std::string> ends = split(range, '-');
    if (ends.empty()) continue;
    const std::uint64_t last = whole_number(ends.back()).value_or(0);
    for (std::uint64_t cpu = whole_number(ends.front()).value_or(0); cpu <= last; ++cpu) {
      CPU_SET(cpu, &cpus);
    }
  }
  return cpus;
}

cpu_set_t allowed_cpus() {
  cpu_set_t cpus{};
  if (::sched_getaffinity(0, sizeof cpus, &cpus) == 0) return cpus;
  return cpus_listed_in("/sys/devices/system/cpu/online");
}

void silence(int descriptor) {
  const FileDescriptor silent(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  ::dup3(silent.get(), descriptor, O_CLOEXEC);
}

bool await_descriptor(int descriptor, short events, const Deadline& deadline) {
  pollfd entry{descriptor, events, 0};
  while (::poll(&entry, 1, deadline.poll_timeout()) <= 0) {
    if (deadline.passed()) return false;
  }
  return true;
}

}  // namespace gasket
