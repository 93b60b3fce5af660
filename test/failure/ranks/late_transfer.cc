// A segment is deleted while a peer is stopped in the middle of a long transfer.
#include <sys/mman.h>

#include <csignal>

#include "runtime/base/text.h"
#include "test/failure/ranks/scenario.h"
#include "test/support/files.h"

namespace gasket::test {
namespace {

// More than the sockets between two ranks hold.
constexpr std::size_t kLateSize = 48 * kMiB;

// Null unless all of the range is free.
std::byte* map_at(void* address) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  void* mapped = ::mmap(address, kLateSize, PROT_READ | PROT_WRITE, flags, -1, 0);
  return mapped == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapped);
}

void delete_under_stopped_peer(pid_t peer, bool is_bound) {
  std::byte* const address = address_of(1);
  sleep_until([&] { return read_file(text("/proc/{}/stat", peer)).contains(") T "); });
  ok(gaspi_segment_delete(1));
  std::byte* reused = is_bound ? address : map_at(address);
  if (reused != nullptr) generate({reused, kLateSize}, {7});
  ::kill(peer, SIGCONT);
  take(0, 0);
  if (reused != nullptr) return require_pattern(reused, kLateSize, {7});
  sleep_until([&] { return map_at(address) != nullptr; });  // it is given back in the end
}

void stop_during_transfer(bool writes) {
  ok(gaspi_read(0, 0, 0, 1, 0, 8, 0, GASPI_BLOCK));  // connects and attaches
  wait_for_queue();
  ok((writes ? gaspi_write : gaspi_read)(0, 0, 0, 1, 0, kLateSize, 0, GASPI_BLOCK));
  ::raise(SIGSTOP);
  if (gaspi_wait(0, GASPI_BLOCK) == GASPI_SUCCESS && !writes) {
    require_pattern(address_of(0), kLateSize, {0});
  }
  ok(gaspi_queue_purge(0, GASPI_BLOCK));
  ok(gaspi_notify(0, 0, 0, 1, 0, GASPI_BLOCK));  // trails what is left of the transfer
  wait_for_queue();
}

// write|read allocated|bound. Two ranks. The transfer may fail, but must not touch what rank 0 has
// put at the segment's addresses since, and a read that succeeds has the segment's bytes.
const Scenario late_transfer("late_transfer", [](const Arguments& arguments) {
  const bool is_bound = arguments.at(1) == "bound";
  join_job();
  make_lasting_segment(0, my_rank() == 0 ? kKiB : kLateSize, Memory::allocated);
  make_lasting_segment(1, my_rank() == 0 ? kLateSize : kKiB,
                       is_bound ? Memory::bound : Memory::allocated);
  const pid_t peer = process_of(1);
  if (my_rank() == 0) {
    delete_under_stopped_peer(peer, is_bound);
  } else {
    stop_during_transfer(arguments.at(0) == "write");
  }
  barrier();
  leave_job();
});

}  // namespace
}  // namespace gasket::test
