// gaspi_run -n 2 planted WHAT rank|child
//
// Makes one mistake that a sanitizer must report, or with `relay` none, in a rank or in a child
// whose exit status is ignored.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <string_view>

#include "test/conformance/harness/segment.h"

namespace gasket::test {
namespace {

volatile int shared_number = 1;
int* volatile block = nullptr;

// The threads take turns, but by an atomic that orders nothing.
void race() {
  std::atomic<unsigned> turn = 0;
  on_threads(2, [&](unsigned thread) {
    while (turn.load(std::memory_order_relaxed) != thread) sleep_milliseconds(1);
    shared_number = 2;
    turn.store(thread + 1, std::memory_order_relaxed);
    while (turn.load(std::memory_order_relaxed) != 2) sleep_milliseconds(1);
  });
}

// Two threads of rank 0 take turns, and only rank 1 tells each of the other's progress.
void relay() {
  constexpr unsigned kTurns = 1000;
  const Segment segment(0, 8);
  const auto signal = [&](gaspi_rank_t rank, unsigned thread) {
    ok(gaspi_notify(segment, rank, thread, 1, thread, GASPI_BLOCK));
    wait_for_queue(thread);
  };
  if (my_rank() == 1) {
    for (unsigned turn = 0; turn < 2 * kTurns; ++turn) {
      signal(0, turn % 2);
      take(segment, turn % 2);
    }
    return;
  }
  on_threads(2, [&](unsigned thread) {
    for (unsigned turn = 0; turn < kTurns; ++turn) {
      take(segment, thread);
      shared_number = 2;
      signal(1, thread);
    }
  });
}

void plant(std::string_view what) {
  if (what == "overrun") {
    block = new int[1];
    block[shared_number] = 0;
    delete[] block;
  } else if (what == "leak") {
    // A register or the stack may keep the address of a few.
    for (int count = 0; count < 100; ++count) block = new int;
  } else if (what == "overflow") {
    shared_number = shared_number + INT_MAX;
  } else if (what == "race") {
    race();
  } else {
    require(what == "relay", "the mistake is known");
    relay();
  }
}

}  // namespace
}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  require(argc == 3, "there are two arguments");
  const bool in_child = std::string_view(argv[2]) == "child";
  // ThreadSanitizer gives up in the child of a process that has threads, so this comes first.
  if (in_child && ::fork() == 0) {
    plant(argv[1]);
    return 0;
  }
  ::wait(nullptr);
  ok(gaspi_proc_init(GASPI_BLOCK));
  if (!in_child) plant(argv[1]);
  ok(gaspi_proc_term(GASPI_BLOCK));
}
