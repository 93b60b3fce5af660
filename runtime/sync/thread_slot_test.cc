#include "runtime/sync/thread_slot.h"

#include <gtest/gtest.h>
#include <sys/syscall.h>

#include <thread>
#include <vector>

#include "test/support/seccomp.h"

namespace gasket {
namespace {

struct alignas(kCacheSeparation) Counter {
  std::atomic<std::uint64_t> value{0};
};

// One thread keeps storing a number and then loading the other's flag. Once the other has raised
// its flag and fenced, it must see each number that was stored while the flag still seemed low.
TEST(HeavyFence, PairsWithLightFencesAlsoAfterAFilterHasDeniedMembarrier) {
  constexpr std::uint64_t kRounds = 300;
  Counter flag, number, last_before_flag, answered;
  std::jthread light([&] {
    // Stores that miss the caches keep later ones in the store buffer.
    std::vector<std::atomic<char>> cold(std::size_t(128) << 20);
    std::uint64_t stored = 0;
    for (std::uint64_t round = 1; round <= kRounds; ++round) {
      do {
        for (std::uint64_t miss = 0; miss < 16; ++miss) {
          cold[(stored * 16 + miss) * 2654435761 % cold.size()].store(1, std::memory_order_relaxed);
        }
        number.value.store(++stored, std::memory_order_relaxed);
        light_fence();
      } while (flag.value.load(std::memory_order_relaxed) < round);
      last_before_flag.value = stored - 1;
      answered.value = round;
    }
  });

  int missed = 0;
  std::jthread([&] {
    EXPECT_TRUE(test::deny_system_call(SYS_membarrier));
    for (std::uint64_t round = 1; round <= kRounds; ++round) {
      const std::uint64_t start = number.value;
      spin_until([&] { return number.value > start + 100; });
      flag.value = round;
      heavy_fence();
      const std::uint64_t seen = number.value;
      spin_until([&] { return answered.value == round; });
      missed += seen < last_before_flag.value ? 1 : 0;
    }
  }).join();
  EXPECT_EQ(missed, 0);
}

}  // namespace
}  // namespace gasket
