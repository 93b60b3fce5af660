#include "launcher/agent/process_limits.h"

#include <sys/stat.h>

#include <algorithm>

namespace gasket::launch {

ProcessLimits ProcessLimits::of_this_process() {
  ProcessLimits limits;
  for (std::size_t index = 0; index < kResources.size(); ++index) {
    rlimit limit{};
    ::getrlimit(kResources[index], &limit);
    limits.soft_[index] = limit.rlim_cur;
  }
  limits.umask_ = ::umask(0);
  ::umask(mode_t(limits.umask_));
  return limits;
}

void ProcessLimits::apply() const {
  for (std::size_t index = 0; index < kResources.size(); ++index) {
    rlimit limit{};
    ::getrlimit(kResources[index], &limit);
    // A login node seldom allows as much locked memory as RDMA needs.
    if (kResources[index] == RLIMIT_MEMLOCK && soft_[index] < limit.rlim_cur) continue;
    limit.rlim_cur = std::min(soft_[index], limit.rlim_max);
    ::setrlimit(kResources[index], &limit);
  }
  ::umask(mode_t(umask_));
}

}  // namespace gasket::launch
