// What the campaign and the ranks of one of its jobs tell each other. It lies in a file that all of
// them map, so it works whatever has become of the library, the network or a rank's descriptors.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/base/mapping.h"

namespace gasket::test {

// What a job may make of a fault.
enum class Harm {
  none,     // no call fails
  passing,  // calls may fail, and afterwards all ranks work together again
  costly,   // likewise, unless the victim has had to drop out
  lasting,  // calls may fail, and the others go on without the victim
  fatal,    // likewise, and they hold it to be dead
  general,  // calls may fail, and no two ranks can work together again
};

// How far a rank has come.
enum class Step { starting, waiting, prepared, working, finished, purged, mended, gone };

// The rounds of something that all ranks do together. All play the same number of them.
class Rounds {
 public:
  // The first rank that comes to a round decides for all.
  bool includes(std::uint64_t round, bool wants_to_stop) {
    std::uint64_t state = state_;
    while (round > (state & ~kClosed)) {
      if ((state & kClosed) != 0) return false;
      state_.compare_exchange_strong(state, wants_to_stop ? state | kClosed : round);
      state = state_;
    }
    return true;
  }

 private:
  static constexpr std::uint64_t kClosed = std::uint64_t(1) << 63;

  std::atomic<std::uint64_t> state_;  // the last round that has begun
};

// Zeros are its first state.
struct Stage {
  static constexpr int kMostRanks = 4;

  static Mapping map(const std::string& path) {
    const FileDescriptor file(checked(::open(path.c_str(), O_RDWR | O_CLOEXEC), path));
    return Mapping::shared(file.get(), sizeof(Stage));
  }
  static Stage& in(const Mapping& mapping) { return *reinterpret_cast<Stage*>(mapping.data()); }

  bool all_have_reached(Step step) const {
    for (int rank = 0; rank < ranks; ++rank) {
      if (steps[rank] < step && (rank != victim || !victim_is_lost)) return false;
    }
    return true;
  }

  // From the campaign.
  int ranks;
  int victim;
  Harm harm;
  std::atomic<bool> may_join;
  std::atomic<bool> may_work;
  std::atomic<bool> victim_is_lost;
  std::atomic<bool> must_finish;

  // From the ranks.
  std::atomic<pid_t> victim_process;
  std::array<std::atomic<Step>, kMostRanks> steps;
  std::atomic<bool> preparation_failed;
  std::atomic<bool> call_failed;
  std::array<Rounds, 8> rounds;
};

}  // namespace gasket::test
