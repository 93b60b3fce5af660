// A rank dies while the others depend on it.
#include <GASPI_Lowlevel.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <deque>
#include <thread>

#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

constexpr std::size_t kBlock = 128 * kKiB;
constexpr gaspi_segment_id_t kMade = 9;
constexpr gaspi_notification_id_t kReady = 1000;

// Each rank has an area in every segment, of which these are the parts.
enum Part : std::size_t { outgoing, written, read_back, streamed, word, part_count };
gaspi_offset_t offset_of(Part part, gaspi_rank_t rank) {
  return (rank * part_count + part) * kBlock;
}

// Everything that can depend on the victim, at once, each on a thread of its own. A step gives
// GASPI_SUCCESS only if its data was right.
class Activities {
 public:
  explicit Activities(gaspi_rank_t victim)
      : victim_(victim), partner_(my_rank() == victim ? next_rank() : victim) {
    make_lasting_segment(0, offset_of(outgoing, rank_count()), Memory::allocated);
    make_lasting_segment(1, offset_of(outgoing, rank_count()), Memory::bound);
    while (groups_.size() < kSteps.size()) groups_.emplace_back(all_ranks());
  }

  void run_until_all_have_failed() {
    on_threads(kSteps.size(), [&](unsigned index) {
      gaspi_return_t result = GASPI_SUCCESS;
      for (std::size_t round = 1; result == GASPI_SUCCESS; ++round) {
        result = (this->*kSteps[index])({round, groups_[index]});
      }
      returns(GASPI_ERROR, result);
    });
    require(value_of(gaspi_segment_num) == 2, "a failed creation leaves no segment");
  }

 private:
  struct Turn {
    std::size_t round;
    gaspi_group_t group;
  };

  gaspi_return_t meet(Turn turn) { return gaspi_barrier(turn.group, GASPI_BLOCK); }

  gaspi_return_t reduce(Turn turn) {
    std::size_t sum = turn.round;
    const gaspi_return_t result =
        gaspi_allreduce(&sum, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, turn.group, GASPI_BLOCK);
    require(result != GASPI_SUCCESS || sum == turn.round * rank_count(), "the sum is right");
    return result;
  }

  gaspi_return_t gather(Turn turn) {
    const std::size_t size = 1 + Random(turn.round).size_up_to(kBlock);
    Buffer all(size * rank_count(), {0});
    all.expect(0, all.size(), {turn.round});
    all.fill(size * my_rank(), size, Pattern{turn.round} + size * my_rank());
    const gaspi_return_t result =
        gaspix_allgather(all.data() + size * my_rank(), all.data(), size, turn.group, GASPI_BLOCK);
    if (result == GASPI_SUCCESS) all.verify();
    return result;
  }

  gaspi_return_t commit(Turn /*turn*/) {
    return gaspi_group_commit(Group(all_ranks(), Group::uncommitted), GASPI_BLOCK);
  }

  gaspi_return_t create(Turn turn) {
    const gaspi_return_t result =
        gaspi_segment_create(kMade, kKiB, turn.group, GASPI_BLOCK, GASPI_ALLOC_DEFAULT);
    return result == GASPI_SUCCESS ? gaspi_segment_delete(kMade) : result;
  }

  gaspi_return_t write_and_read(Turn turn) {
    const gaspi_segment_id_t segment = turn.round % 2;
    const std::size_t size = 1 + Random(turn.round).size_up_to(kBlock);
    const gaspi_offset_t out = offset_of(outgoing, my_rank());
    const gaspi_offset_t there = offset_of(written, my_rank());
    const gaspi_offset_t back = offset_of(read_back, my_rank());
    generate({address_of(0) + out, size}, {turn.round});
    ok(gaspi_write(0, out, partner_, segment, there, size, 1, GASPI_BLOCK));
    ok(gaspi_read(0, back, partner_, segment, there, size, 1, GASPI_BLOCK));
    const gaspi_return_t result = gaspi_wait(1, GASPI_BLOCK);
    if (result == GASPI_SUCCESS)
      require_equal({address_of(0) + back, size}, {address_of(0) + out, size});
    return result;
  }

  gaspi_return_t read_tagged(Turn turn) {
    ok(gaspi_operation_submit(GASPI_OP_READ, turn.round, 1, offset_of(read_back, my_rank()),
                              partner_, 1, offset_of(written, partner_), 8, 0, 0, 2, GASPI_BLOCK));
    gaspi_number_t done = 0;
    gaspi_tag_t tag = 0;
    gaspi_status_t status{};
    gaspi_request_wait(2, 1, &done, &tag, &status, GASPI_BLOCK);
    require(done == 1 && tag == turn.round, "a tagged operation completes even if it fails");
    return status.error;
  }

  gaspi_return_t add(Turn turn) {
    const gaspi_segment_id_t segment = turn.round % 2;
    gaspi_atomic_value_t old = 0;
    const gaspi_return_t result =
        gaspi_atomic_fetch_add(segment, offset_of(word, my_rank()), partner_, 1, &old, GASPI_BLOCK);
    if (result != GASPI_SUCCESS) return result;
    require(turn.round <= 2 || old == last_words_[segment] + 1, "an atomic counts on");
    last_words_[segment] = old;
    return result;
  }

  gaspi_return_t send(Turn /*turn*/) {
    gaspi_rank_t sender = 0;
    const gaspi_offset_t offset = offset_of(word, my_rank()) + 8;
    return my_rank() == victim_ ? gaspi_passive_receive(0, offset, &sender, kKiB, GASPI_BLOCK)
                                : gaspi_passive_send(0, offset, victim_, kKiB, GASPI_BLOCK);
  }

  // The victim streams to the others. A notification that it got out vouches for all its data.
  gaspi_return_t stream(Turn turn) {
    const gaspi_offset_t offset = offset_of(streamed, victim_);
    const gaspi_segment_id_t segment = turn.round % 2;
    if (my_rank() == victim_) {
      generate({address_of(0) + offset, kBlock}, {turn.round});
      for (const gaspi_rank_t rank : all_ranks_but(victim_)) {
        ok(gaspi_write_notify(0, offset, rank, segment, offset, kBlock, 0, 1, 3, GASPI_BLOCK));
      }
      for (const gaspi_rank_t rank : all_ranks_but(victim_)) take(0, 1 + rank);
      return gaspi_wait(3, GASPI_BLOCK);
    }
    gaspi_notification_id_t id = 0;
    while (gaspi_notify_waitsome(segment, 0, 1, &id, 10) == GASPI_TIMEOUT) {
      if (includes(corrupt_ranks(), victim_)) return GASPI_ERROR;
    }
    take(segment, 0);
    require_pattern(address_of(segment) + offset, kBlock, {turn.round});
    ok(gaspi_notify(0, victim_, 1 + my_rank(), 1, 3, GASPI_BLOCK));
    return gaspi_wait(3, GASPI_BLOCK);
  }

  static constexpr std::array kSteps = {&Activities::meet,   &Activities::reduce,
                                        &Activities::gather, &Activities::commit,
                                        &Activities::create, &Activities::write_and_read,
                                        &Activities::add,    &Activities::read_tagged,
                                        &Activities::send,   &Activities::stream};

  const gaspi_rank_t victim_;
  const gaspi_rank_t partner_;
  std::deque<Group> groups_;
  gaspi_atomic_value_t last_words_[2] = {};
};

[[noreturn]] void die(const std::string& manner, const std::string& microseconds) {
  std::this_thread::sleep_for(std::chrono::microseconds(number_argument(microseconds)));
  if (manner == "exit") std::exit(3);
  if (manner == "quit") ::_exit(0);
  if (manner == "stop_and_kill") {
    // Without its service thread the rank leaves transfers and atomics hanging until it is gone.
    const pid_t rank = ::getpid();
    if (::fork() == 0) {
      ::usleep(200'000);
      ::kill(rank, SIGKILL);
      ::_exit(0);
    }
    std::raise(SIGSTOP);
  }
  std::raise(SIGKILL);
  std::abort();
}

// VICTIM MANNER MICROSECONDS busy|idle. An idle victim has the others blocked in their first call.
const Scenario death("death", [](const Arguments& arguments) {
  const gaspi_rank_t victim = number_argument(arguments.at(0));
  join_job();
  {
    Activities activities(victim);
    if (my_rank() == victim) {
      for (const gaspi_rank_t rank : all_ranks_but(victim)) take(0, kReady + rank);
      std::jthread work;
      if (arguments.at(3) == "busy")
        work = std::jthread([&] { activities.run_until_all_have_failed(); });
      die(arguments.at(1), arguments.at(2));
    }
    notify(0, victim, kReady + my_rank());
    activities.run_until_all_have_failed();
  }
  carry_on_without(victim);
  leave_job();
});

// SECONDS. Rank 1 dies, and rank 0 lives on for that long after it has found out.
const Scenario outliving("outliving", [](const Arguments& arguments) {
  join_job();
  make_lasting_segment(0, 8, Memory::allocated);
  if (my_rank() == 1) {
    take(0, 0);
    die("kill", "0");
  }
  notify(0, 1, 0);
  sleep_until([] { return !corrupt_ranks().empty(); });
  sleep_milliseconds(1000 * number_argument(arguments.at(0)));
  leave_job();
});

// Two ranks. A handler on rank 1 makes calls that do not communicate, and then exits.
const Scenario exit_in_handler("exit_in_handler", [](const Arguments&) {
  const gaspix_handler_t handler = [](gaspi_rank_t, const void*, gaspi_size_t, void*) {
    require(members_of(GASPI_GROUP_ALL).size() == 2, "a handler may ask about a group");
    ok(gaspix_handler_set(0, nullptr, nullptr));
    std::exit(3);
  };
  join_job();
  ok(gaspix_handler_set(0, handler, nullptr));
  barrier();
  if (my_rank() == 1) sleep_until([] { return false; });
  ok(gaspix_send(1, 0, nullptr, 0, 0));
  sleep_until([] { return !corrupt_ranks().empty(); });
  leave_job();
});

// VICTIM MICROSECONDS busy|idle. An idle victim never calls gaspi_proc_init.
const Scenario death_in_init("death_in_init", [](const Arguments& arguments) {
  const bool busy = arguments.at(2) == "busy";
  if (launched_rank() == number_argument(arguments.at(0))) {
    std::jthread work;
    if (busy) work = std::jthread([] { gaspi_proc_init(GASPI_BLOCK); });
    die("kill", arguments.at(1));
  }
  const gaspi_return_t result = gaspi_proc_init(GASPI_BLOCK);
  if (busy && result == GASPI_SUCCESS) {
    returns(GASPI_ERROR, gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
    return leave_job();
  }
  require(result != GASPI_SUCCESS && result != GASPI_TIMEOUT, "gaspi_proc_init fails");
  require(value_of(gaspi_initialized) == 0, "the rank is not in a job");
});

// VICTIM stubborn|meek. The next rank ends the victim, which may ignore its SIGINT.
const Scenario ended_by_a_peer("kill", [](const Arguments& arguments) {
  const gaspi_rank_t victim = number_argument(arguments.at(0));
  if (launched_rank() == victim && arguments.at(1) == "stubborn") {
    std::signal(SIGINT, [](int) {
      constexpr std::string_view kLine = "interrupted\n";
      if (::write(STDOUT_FILENO, kLine.data(), kLine.size()) < 0) ::_exit(1);
    });
  }
  join_job();
  make_lasting_segment(0, kKiB, Memory::allocated);
  const gaspi_rank_t killer = (victim + 1) % rank_count();
  notify(0, killer, kReady + my_rank());
  if (my_rank() == victim) {
    take(0, 0);
    fail("the victim woke up");
  }
  if (my_rank() == killer) {
    for (const gaspi_rank_t rank : all_ranks()) take(0, kReady + rank);
    test_until_done([&](gaspi_timeout_t timeout) { return gaspi_proc_kill(victim, timeout); });
    require(corrupt_ranks() == Ranks{victim}, "the victim is gone when the call returns");
  }
  carry_on_without(victim);
  leave_job();
});

}  // namespace
}  // namespace gasket::test
