// Prints what each operation asks of the adapter: posts, work requests and signalled completions.
// These are counts, so they are the same under emulation as on hardware. Run it on 2 ranks.
#include <GASPIX.h>

#include <array>
#include <cstdio>

#include "test/conformance/harness/segment.h"
#include "test/softroce/counters.h"

namespace gasket::test {
namespace {

constexpr int kWarmUps = 4;
constexpr int kWindow = 128;
constexpr std::size_t kPage = 4 * kKiB;

// Rank 0 runs `round`, which makes `operations` calls, and waits. Rank 1 stays in a barrier.
void print_row(const char* name, int rounds, int operations, const std::function<void()>& round) {
  const auto run = [&](int count) {
    for (int done = 0; done < count; ++done) {
      round();
      wait_for_queue();
    }
    return std::array{read_counter("transport_posts"), read_counter("transport_work_requests"),
                      read_counter("transport_signalled")};
  };
  if (my_rank() == 0) {
    run(kWarmUps);
    ok(gaspix_flush(0, 1, GASPI_BLOCK));
    const auto before = run(1);
    const auto after = run(rounds);
    std::printf("%-22s", name);
    for (std::size_t column = 0; column < after.size(); ++column) {
      std::printf("%15.3f", double(after[column] - before[column]) / (rounds * operations));
    }
    std::puts("");
  }
  barrier();
}

void print_table() {
  ok(gaspi_segment_create(0, kWindow * kPage, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  if (my_rank() == 0) {
    std::printf("%-22s%15s%15s%15s\n", "operation", "posts", "work_requests", "signalled");
  }
  const auto notified = [](std::size_t size, gaspi_notification_t value) {
    return [=] { ok(gaspi_write_notify(0, 0, 1, 0, 0, size, 0, value, 0, GASPI_BLOCK)); };
  };
  const auto stream = [](std::size_t size) {
    return [=] {
      for (int slot = 0; slot < kWindow; ++slot) {
        ok(gaspi_write(0, 0, 1, 0, slot * kPage, size, 0, GASPI_BLOCK));
      }
    };
  };
  TransferList list;
  for (int slot = 0; slot < 16; ++slot) list.add(0, slot * kPage, 0, slot * kPage, kKiB);

  print_row("write_notify_8B", 128, 1, notified(8, 1));
  print_row("write_notify_8B_wide", 128, 1, notified(8, 0xffffffff));
  print_row("write_notify_4KiB", 128, 1, notified(kPage, 1));
  print_row("notify", 128, 1, [] { notify(0, 1, 0); });
  print_row("list_notify_16x1KiB", 16, 1, [&] { ok(list.write_notify(1, 0, 0, 1, 0)); });
  print_row("stream_8B", 4, kWindow, stream(8));
  print_row("stream_4KiB", 4, kWindow, stream(kPage));
  print_row("read_8B", 128, 1, [] { ok(gaspi_read(0, 0, 1, 0, 0, 8, 0, GASPI_BLOCK)); });
  print_row("read_stream_8B", 4, kWindow, [] {
    for (int slot = 0; slot < kWindow; ++slot) {
      ok(gaspi_read(0, slot * kPage, 1, 0, 0, 8, 0, GASPI_BLOCK));
    }
  });
  print_row("fetch_add", 128, 1, [] {
    gaspi_atomic_value_t old_value = 0;
    ok(gaspi_atomic_fetch_add(0, 0, 1, 1, &old_value, GASPI_BLOCK));
  });
}

}  // namespace
}  // namespace gasket::test

int main() {
  using namespace gasket::test;
  ok(gaspi_proc_init(GASPI_BLOCK));
  require(rank_count() == 2, "this program needs 2 ranks");
  print_table();
  ok(gaspi_proc_term(GASPI_BLOCK));
}
