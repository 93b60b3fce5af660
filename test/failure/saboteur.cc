// Linked into the soak, this makes the library seem to have the flaw that SABOTAGE names.
#include <GASPI.h>
#include <PGASPI.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace {

bool sabotages(std::string_view flaw) {
  const char* chosen = std::getenv("SABOTAGE");
  return chosen != nullptr && chosen == flaw;
}

void leak(std::size_t size, int flags) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
  if (pages == MAP_FAILED) std::abort();
}

}  // namespace

// Each round deletes one segment or more, and each leak is past its allowance in one go.
gaspi_return_t gaspi_segment_delete(gaspi_segment_id_t segment_id) {
  static std::atomic<gaspi_segment_id_t> spare_id = 100;
  static std::atomic<void*> block;
  constexpr gaspi_segment_id_t kOncePerRound = 9;
  if (segment_id == kOncePerRound && sabotages("leaks")) {
    if (::dup(STDIN_FILENO) < 0) std::abort();
    for (int count = 0; count < 32; ++count) leak(1, MAP_SHARED);
    block = std::malloc(8 << 20);
    leak(48 << 20, MAP_PRIVATE | MAP_POPULATE);
    pgaspi_segment_alloc(spare_id++, 8, GASPI_ALLOC_DEFAULT);
  }
  return pgaspi_segment_delete(segment_id);
}

// The next queue then has another id, and connections of its own.
gaspi_return_t gaspi_queue_delete(gaspi_queue_id_t queue) {
  static std::atomic<int> calls;
  constexpr int kLastOfWarmUp = 6;
  const int call = ++calls;
  const bool forgets = sabotages("leaks") && call >= kLastOfWarmUp - 2 && call <= kLastOfWarmUp;
  return forgets ? GASPI_SUCCESS : pgaspi_queue_delete(queue);
}

gaspi_return_t gaspi_write(gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local,
                           gaspi_rank_t rank, gaspi_segment_id_t segment_id_remote,
                           gaspi_offset_t offset_remote, gaspi_size_t size, gaspi_queue_id_t queue,
                           gaspi_timeout_t timeout_ms) {
  if (size > 0 && sabotages("data")) --size;
  return pgaspi_write(segment_id_local, offset_local, rank, segment_id_remote, offset_remote, size,
                      queue, timeout_ms);
}
