// A rank is alive but of no use: it has left the job, is stopped, or has deleted its segment.
#include <atomic>
#include <csignal>

#include "test/failure/ranks/scenario.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

// LEAVER term|return. The leaver posts, and leaves without waiting for anything.
const Scenario early_term("early_term", [](const Arguments& arguments) {
  const gaspi_rank_t leaver = number_argument(arguments.at(0));
  const std::size_t size = scaled(2 * kMiB);
  join_job();
  make_lasting_segment(0, size, Memory::allocated);
  make_lasting_segment(1, size, Memory::bound);
  const pid_t process = process_of(leaver);
  if (my_rank() == leaver) {
    for (const gaspi_rank_t rank : all_ranks_but(leaver)) {
      ok(gaspi_write_notify(0, 0, rank, 1, 0, size, 0, 1, 0, GASPI_BLOCK));
    }
    if (arguments.at(1) == "term") leave_job();
    return;
  }
  sleep_until([&] { return ::kill(process, 0) != 0; });
  take(1, 0);
  require_pattern(address_of(1), size, {leaver});
  for (const gaspi_segment_id_t segment : {0, 1}) {
    ok(gaspi_write_notify(0, 0, leaver, segment, 0, size, 0, 1, 0, GASPI_BLOCK));
  }
  wait_for_queue();
  sleep_milliseconds(100);
  require(corrupt_ranks().empty(), "leaving is not dying");

  ok(gaspi_read(0, 0, leaver, 0, 0, 8, 0, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_wait(0, GASPI_BLOCK));
  gaspi_atomic_value_t old = 0;
  returns(GASPI_ERROR, gaspi_atomic_fetch_add(0, 0, leaver, 1, &old, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_passive_send(0, 0, leaver, 1, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_proc_ping(leaver, GASPI_BLOCK));
  returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  require(corrupt_ranks() == Ranks{leaver}, "a rank that was needed in vain is corrupt");
  barrier(Group(all_ranks_but(leaver)));
  leave_job();
});

// Two ranks play ping-pong, and rank 0 leaves the moment that it has the last message.
const Scenario last_word("last_word", [](const Arguments&) {
  join_job();
  make_lasting_segment(0, 8, Memory::allocated);
  for (int message = 0; message < 20; ++message) {
    gaspi_rank_t sender = 0;
    ok(message % 2 == my_rank() ? gaspi_passive_send(0, 0, next_rank(), 8, GASPI_BLOCK)
                                : gaspi_passive_receive(0, 0, &sender, 8, GASPI_BLOCK));
  }
  leave_job();
});

const Scenario blocked_at_term("blocked_at_term", [](const Arguments&) {
  join_job();
  make_lasting_segment(0, kKiB, Memory::allocated);
  gaspi_rank_t sender = 0;
  gaspi_notification_id_t id = 0;
  std::atomic<int> entering = 0;
  on_threads(3, [&](unsigned thread) {
    if (thread == 0) {
      sleep_until([&] { return entering == 2; });
      sleep_milliseconds(50);
      return leave_job();
    }
    ++entering;
    const gaspi_return_t result = thread == 1 ? gaspi_passive_receive(0, 0, &sender, 8, GASPI_BLOCK)
                                              : gaspi_notify_waitsome(0, 0, 1, &id, GASPI_BLOCK);
    require(result == GASPI_ERROR || result == GASPI_ERR_NOINIT, "a blocked call fails");
  });
});

// Two ranks. A call that needs the stopped one may finish without it, by mapping or by adapter.
const Scenario stopped_peer("stopped_peer", [](const Arguments&) {
  const std::size_t size = scaled(16 * kMiB) / 8 * 8;
  join_job();
  make_lasting_segment(0, 2 * size, Memory::allocated);
  make_lasting_segment(1, 2 * size + 8, Memory::bound);
  const pid_t peer = process_of(1);
  gaspi_atomic_value_t before = 0;
  if (my_rank() == 0) {
    ok(gaspi_segment_alloc(2, kKiB, GASPI_ALLOC_DEFAULT));
    ok(gaspi_atomic_fetch_add(1, 2 * size, 1, 0, &before, GASPI_BLOCK));
    gaspi_atomic_value_t old = 0;
    std::vector<TimedCall> calls = {
        [](auto timeout) { return gaspi_proc_ping(1, timeout); },
        [](auto timeout) { return gaspi_segment_register(2, 1, timeout); },
        [](auto timeout) { return gaspi_wait(0, timeout); },
        [](auto timeout) { return gaspi_wait(1, timeout); },
        [](auto timeout) { return gaspix_flush(0, 1, timeout); },
        [](auto timeout) { return gaspi_disconnect(1, timeout); },
        [&](auto timeout) { return gaspi_atomic_fetch_add(1, 2 * size, 1, 5, &old, timeout); },
    };
    {
      const Stopped stopped(peer);
      ok(gaspi_write(0, 0, 1, 1, 0, size, 0, GASPI_BLOCK));
      ok(gaspi_read(0, size, 1, 1, size, size, 1, GASPI_BLOCK));
      times_out(calls[0]);
      std::erase_if(calls, [](const TimedCall& call) {
        gaspi_return_t result = call(GASPI_TEST);
        if (result == GASPI_TIMEOUT) result = call(20);
        if (result != GASPI_TIMEOUT) ok(result);
        return result == GASPI_SUCCESS;
      });
      require(corrupt_ranks().empty(), "a stopped rank is not dead");
    }
    for (const TimedCall& call : calls) ok(call(GASPI_BLOCK));
    require_pattern(address_of(0) + size, size, Pattern{1} + size);
    require(old == before, "the resumed atomic gives the old value");
    ok(gaspi_atomic_fetch_add(1, 2 * size, 1, 0, &old, GASPI_BLOCK));
    require(old == before + 5, "the resumed atomic has added once");
  }
  barrier();
  if (my_rank() == 1) require_pattern(address_of(1), size, {0});
  leave_job();
});

// Two ranks. Rank 1 has used rank 0's segments, and is stopped while rank 0 deletes them and
// leaves.
const Scenario stopped_at_term("stopped_at_term", [](const Arguments&) {
  const std::size_t size = scaled(16 * kMiB);
  join_job();
  make_lasting_segment(0, kKiB, Memory::allocated);
  make_lasting_segment(1, kKiB, Memory::bound);
  make_lasting_segment(2, size, Memory::bound);
  for (const gaspi_segment_id_t segment : {0, 1, 2}) {
    ok(gaspi_write(segment, 0, next_rank(), segment, 8, 8, 0, GASPI_BLOCK));
  }
  wait_for_queue();
  const pid_t peer = process_of(1);
  barrier();
  if (my_rank() == 0) {
    const Stopped stopped(peer);
    ok(gaspi_segment_delete(0));
    ok(gaspi_segment_delete(1));
    ok(gaspi_write(2, 0, 1, 2, 0, size, 0, GASPI_BLOCK));
    const gaspi_return_t result = gaspi_proc_term(GASPI_BLOCK);
    require(result == GASPI_SUCCESS || result == GASPI_ERROR, "gaspi_proc_term comes to an end");
    require(value_of(gaspi_initialized) == 0, "the rank has left");
    return;
  }
  returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  leave_job();
});

// Two ranks. A purged read may still land, so its segment must outlast it.
const Scenario purged_read("purged_read", [](const Arguments&) {
  const std::size_t size = scaled(kMiB, 64 * kKiB);
  join_job();
  make_lasting_segment(0, size, Memory::bound);
  const pid_t peer = process_of(1);
  if (my_rank() == 0) {
    Buffer memory(size, {7});
    ok(gaspi_segment_bind(1, memory.data(), size, 0));
    ok(gaspi_read(1, 0, 1, 0, 0, 8, 0, GASPI_BLOCK));
    wait_for_queue();
    std::optional<Stopped> stopped(peer);
    ok(gaspi_read(1, 0, 1, 0, 0, size, 0, GASPI_BLOCK));
    gaspi_wait(0, 20);
    ok(gaspi_queue_purge(0, GASPI_BLOCK));
    std::atomic<bool> reused = false;
    on_threads(2, [&](unsigned thread) {
      if (thread == 0) {
        ok(gaspi_segment_delete(1));
        memory.fill(0, size, {8});
        return void(reused = true);
      }
      // Longer than a transport waits by itself when memory is taken back.
      eventually([&] { return reused.load(); }, std::chrono::seconds(3));
      stopped.reset();
    });
    ok(gaspi_read(0, 0, 1, 0, 0, 8, 0, GASPI_BLOCK));
    wait_for_queue();
    memory.verify();
  }
  barrier();
  leave_job();
});

// Two ranks. Rank 0 deletes a segment while rank 1 is writing to it. That may cost them their
// link, which a purge restores.
const Scenario deleted_under_fire("deleted_under_fire", [](const Arguments&) {
  const std::size_t size = scaled(kMiB, 16 * kKiB);
  join_job();
  make_lasting_segment(0, size, Memory::allocated);
  for (std::size_t round = 0; round < scaled(6, 2); ++round) {
    Buffer memory(size, {0});
    ok(gaspi_segment_use(1, memory.data(), size, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
    gaspi_size_t known_size = 0;
    if (my_rank() == 0) {
      take(1, 0);
      ok(gaspi_segment_delete(1));
      memory.fill(0, size, {round});
      gaspi_rank_t sender = 0;
      ok(gaspi_passive_receive(0, 0, &sender, 1, GASPI_BLOCK));
      memory.verify();
    } else {
      while (gaspi_write_notify(0, 0, 0, 1, 0, size >> round % 2 * 10, 0, 1, 0, GASPI_BLOCK) ==
             GASPI_SUCCESS) {
        if (entries_in(0) == 4 && gaspi_wait(0, GASPI_BLOCK) != GASPI_SUCCESS) break;
      }
      sleep_until([&] { return gaspi_segment_size(1, 0, &known_size) == GASPI_ERR_INV_SEG; });
      gaspi_wait(0, GASPI_BLOCK);
      ok(gaspi_queue_purge(0, GASPI_BLOCK));
      returns(GASPI_ERR_INV_SEG, gaspi_write(0, 0, 0, 1, 0, 8, 0, GASPI_BLOCK));
      ok(gaspi_passive_send(0, 0, 0, 1, GASPI_BLOCK));
      ok(gaspi_segment_delete(1));
    }
  }
  barrier();
  leave_job();
});

// More than 16 ranks. Rank 0 deletes a segment that only rank 1 has used, and makes another of that
// id for itself and rank 1. The others still hold the first one to exist.
const Scenario deleted_unnoticed("deleted_unnoticed", [](const Arguments&) {
  constexpr std::size_t kSize = 64 * kKiB;
  join_job();
  make_lasting_segment(0, 2 * kSize, Memory::allocated);
  for (const Memory memory : kMemories) {
    make_lasting_segment(1, kSize, memory);
    if (my_rank() == 1) ok(gaspi_write(0, 0, 0, 1, 0, kSize, 0, GASPI_BLOCK));
    barrier();
    std::optional<Group> pair;
    std::optional<Segment> successor;
    ok(gaspi_segment_delete(1));
    if (my_rank() < 2)
      successor.emplace(1, kSize, SegmentOptions{memory, pair.emplace(Ranks{0, 1})});
    barrier();

    const std::function<gaspi_return_t()> posts[] = {
        [] { return gaspi_write_notify(0, 0, 0, 1, 0, kSize, 0, 1, 1, GASPI_BLOCK); },
        [] { return gaspi_write(0, 0, 0, 1, 0, 8, 1, GASPI_BLOCK); },
        [] { return gaspi_notify(1, 0, 0, 1, 1, GASPI_BLOCK); },
        [] { return gaspi_read(0, 0, 0, 1, 0, kSize, 1, GASPI_BLOCK); }};
    gaspi_atomic_value_t old = 0;
    if (my_rank() >= 2 && my_rank() < 2 + std::size(posts)) {
      ok(posts[my_rank() - 2]());
      ok(gaspi_read(0, kSize, 0, 0, 0, kSize, 1, GASPI_BLOCK));
      returns(GASPI_ERROR, gaspi_wait(1, GASPI_BLOCK));
      require_pattern(address_of(0), kSize, {my_rank()});
      require_pattern(address_of(0) + kSize, kSize, {0});
      returns(GASPI_ERR_INV_SEG, posts[my_rank() - 2]());
    } else if (my_rank() == 2 + std::size(posts)) {
      returns(GASPI_ERROR, gaspi_atomic_fetch_add(1, 0, 0, 1, &old, GASPI_BLOCK));
      ok(gaspi_atomic_fetch_add(0, 0, 0, 0, &old, GASPI_BLOCK));
    }
    barrier();
    require(corrupt_ranks().empty(), "no link has suffered");
    if (!successor) continue;
    successor->verify();
    require(!any_notification_set(1), "the successor is not notified");
  }
  leave_job();
});

}  // namespace
}  // namespace gasket::test
