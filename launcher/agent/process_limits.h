#pragma once

#include <sys/resource.h>

#include <array>
#include <cstdint>

namespace gasket::launch {

// The soft resource limits and the umask, which a login over ssh does not inherit.
class ProcessLimits {
 public:
  static ProcessLimits of_this_process();

  // To this process, as far as its hard limits allow.
  void apply() const;

 private:
  // Those that Slurm propagates.
  static constexpr std::array kResources = {
      RLIMIT_AS,      RLIMIT_CORE,   RLIMIT_CPU,   RLIMIT_DATA, RLIMIT_FSIZE,
      RLIMIT_MEMLOCK, RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_RSS,  RLIMIT_STACK};

  std::array<rlim_t, kResources.size()> soft_{};
  std::uint64_t umask_ = 0;
};

}  // namespace gasket::launch
