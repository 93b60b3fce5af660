// What only a race between two cores can show.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

// Two ranks on shm. In each round both raise a flag at the other, flush, and look at their own. One
// at least must find it raised. They keep in step without the library, whose waits have fences.
const Scenario crossing_flags("crossing_flags", [](const Arguments&) {
  constexpr std::size_t kLine = 128;
  constexpr std::size_t kSource = 0, kPace = kLine, kFlag = 2 * kLine, kSeen = 3 * kLine;
  constexpr std::uint64_t kMostRounds = 1'000'000;
  constexpr std::uint64_t kStop = UINT64_MAX;
  join_job();
  make_lasting_segment(0, 4 * kLine, Memory::allocated);
  std::byte* const own = address_of(0);
  std::fill_n(own, 4 * kLine, std::byte(0));
  const gaspi_rank_t peer = next_rank();
  gaspi_pointer_t theirs = nullptr;
  ok(gaspix_segment_map(0, peer, &theirs, GASPI_BLOCK));
  const auto word = [](void* segment, std::size_t offset) {
    return std::atomic_ref(static_cast<std::uint64_t*>(segment)[offset / 8]);
  };
  barrier();

  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  // Nothing may take time between the write and the look, even without the optimiser.
  const auto* flag = reinterpret_cast<const std::uint64_t*>(own + kFlag);
  bool saw = true;
  for (std::uint64_t round = 1;; ++round) {
    if (round > kMostRounds || (round > 100 && std::chrono::steady_clock::now() > end)) {
      word(theirs, kPace) = kStop;
      break;
    }
    word(own, kSource) = round;
    word(theirs, kPace) = round;
    for (unsigned spins = 0; word(own, kPace) < round; ++spins) {
      if (spins > 20'000) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    if (word(own, kPace) == kStop) break;
    require(saw || word(own, kSeen + (round - 1) % 2 * 8) != 0, "one of the two has seen its flag");
    const gaspi_return_t written = gaspi_write(0, kSource, peer, 0, kFlag, 8, 0, GASPI_BLOCK);
    const gaspi_return_t flushed = gaspix_flush(0, peer, GASPI_BLOCK);
    saw = __atomic_load_n(flag, __ATOMIC_RELAXED) >= round;
    ok(written);
    ok(flushed);
    word(theirs, kSeen + round % 2 * 8) = saw ? 1 : 0;
    wait_for_queue();
  }
  barrier();
  leave_job();
});

}  // namespace
}  // namespace gasket::test
