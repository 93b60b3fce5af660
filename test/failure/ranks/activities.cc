#include "test/failure/ranks/activities.h"

#include <GASPI_Lowlevel.h>

#include <algorithm>

namespace gasket::test {
namespace {

constexpr std::size_t kBlock = 128 * kKiB;
constexpr gaspi_segment_id_t kMade = 9;
constexpr gaspi_timeout_t kGlance = 10;

// Each rank has an area in both segments, of which these are the parts.
enum Part : std::size_t { outgoing, written, read_back, streamed, word, letters, part_count };
gaspi_offset_t offset_of(Part part, gaspi_rank_t rank) {
  return (rank * part_count + part) * kBlock;
}

// Calls that all ranks make, whatever the earlier ones gave.
class FirstFailure {
 public:
  bool operator()(gaspi_return_t result) {
    if (result_ == GASPI_SUCCESS) result_ = result;
    return result_ == GASPI_SUCCESS;
  }
  operator gaspi_return_t() const { return result_; }

 private:
  gaspi_return_t result_ = GASPI_SUCCESS;
};

}  // namespace

Activities::Activities(gaspi_rank_t victim, gaspi_rank_t ranks)
    : victim_(victim),
      partner_(launched_rank() == victim ? (victim + 1) % ranks : victim),
      bound_memory_(lasting_memory(offset_of(outgoing, ranks))) {}

bool Activities::prepare() {
  FirstFailure outcome;
  const std::size_t size = offset_of(outgoing, rank_count());
  outcome(try_lasting_segment(0, size, nullptr));
  outcome(try_lasting_segment(1, size, bound_memory_));
  while (groups_.size() < kCollectiveSteps) {
    outcome(gaspi_group_commit(groups_.emplace_back(all_ranks(), Group::uncommitted), GASPI_BLOCK));
  }
  return outcome(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
}

void Activities::run_until_all_have_failed() {
  on_threads(kSteps.size(), [&](unsigned index) {
    gaspi_return_t result = GASPI_SUCCESS;
    for (std::size_t round = 1; result == GASPI_SUCCESS; ++round) {
      result = (this->*kSteps[index])({round, groups_[index % kCollectiveSteps]});
    }
    returns(GASPI_ERROR, result);
  });
  require(value_of(gaspi_segment_num) == 2, "a failed creation leaves no segment");
}

// A collective step is tried again after a failure, since the others may not have had one.
void Activities::run_until_told(Stage& stage) {
  stage_ = &stage;
  std::atomic<std::size_t> started = 0;
  on_threads(kSteps.size(), [&](unsigned index) {
    const bool collective = index < kCollectiveSteps;
    // A thread's first allocation reserves the memory for its later ones.
    const Buffer first_allocation(1, {0});
    if (++started == kSteps.size()) stage.steps[my_rank()] = Step::working;
    for (std::size_t round = 1;; ++round) {
      const bool stops = round > 1 && stage.must_finish;
      if (collective ? !stage.rounds.at(index).includes(round, stops) : stops) return;
      const gaspi_return_t result =
          (this->*kSteps[index])({round, groups_[index % kCollectiveSteps]});
      if (result == GASPI_SUCCESS) continue;
      if (result == GASPI_TIMEOUT && stage.must_finish && !collective) return;
      if (stage.harm == Harm::none) ok(result);
      stage.call_failed = true;
      if (!collective) return;
      sleep_milliseconds(kGlance);
    }
  });
  require(value_of(gaspi_segment_num) == 2, "a failed creation leaves no segment");
}

gaspi_return_t Activities::while_wanted(const TimedCall& call) const {
  if (stage_ == nullptr) return call(GASPI_BLOCK);
  gaspi_return_t result = call(kGlance);
  while (result == GASPI_TIMEOUT && !stage_->must_finish) result = call(kGlance);
  return result;
}

gaspi_return_t Activities::take_from(gaspi_rank_t sender, gaspi_segment_id_t segment,
                                     gaspi_notification_id_t id) const {
  gaspi_notification_id_t found = 0;
  while (gaspi_notify_waitsome(segment, id, 1, &found, kGlance) == GASPI_TIMEOUT) {
    if (includes(corrupt_ranks(), sender)) return GASPI_ERROR;
    if (stage_ != nullptr && stage_->must_finish) return GASPI_TIMEOUT;
  }
  take(segment, id);
  return GASPI_SUCCESS;
}

gaspi_return_t Activities::meet(Turn turn) { return gaspi_barrier(turn.group, GASPI_BLOCK); }

gaspi_return_t Activities::reduce(Turn turn) {
  std::size_t sum = turn.round;
  const gaspi_return_t result =
      gaspi_allreduce(&sum, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, turn.group, GASPI_BLOCK);
  require(result != GASPI_SUCCESS || sum == turn.round * rank_count(), "the sum is right");
  return result;
}

gaspi_return_t Activities::gather(Turn turn) {
  const std::size_t size = 1 + Random(turn.round).size_up_to(kBlock);
  Buffer all(size * rank_count(), {0});
  all.expect(0, all.size(), {turn.round});
  all.fill(size * my_rank(), size, Pattern{turn.round} + size * my_rank());
  const gaspi_return_t result =
      gaspix_allgather(all.data() + size * my_rank(), all.data(), size, turn.group, GASPI_BLOCK);
  if (result == GASPI_SUCCESS) all.verify();
  return result;
}

gaspi_return_t Activities::commit(Turn /*turn*/) {
  return gaspi_group_commit(Group(all_ranks(), Group::uncommitted), GASPI_BLOCK);
}

// The partner's new segment is attached, and read.
gaspi_return_t Activities::create(Turn turn) {
  const gaspi_return_t made =
      gaspi_segment_create(kMade, 2 * kKiB, turn.group, GASPI_BLOCK, GASPI_ALLOC_DEFAULT);
  if (made != GASPI_SUCCESS) return made;
  generate({address_of(kMade), kKiB}, {mix({turn.round, my_rank()})});
  FirstFailure outcome;
  const bool posted = outcome(gaspi_barrier(turn.group, GASPI_BLOCK)) &&
                      outcome(gaspi_read(kMade, kKiB, partner_, kMade, 0, kKiB, 4, GASPI_BLOCK));
  const bool read = posted && outcome(gaspi_wait(4, GASPI_BLOCK));
  // Only this barrier shows that the partner had kept its segment.
  if (outcome(gaspi_barrier(turn.group, GASPI_BLOCK)) && read) {
    require_pattern(address_of(kMade) + kKiB, kKiB, {mix({turn.round, partner_})});
  }
  ok(gaspi_segment_delete(kMade));
  return outcome == GASPI_ERR_INV_SEG ? GASPI_ERROR : gaspi_return_t(outcome);
}

gaspi_return_t Activities::write_and_read(Turn turn) {
  const gaspi_segment_id_t segment = turn.round % 2;
  const std::size_t size = 1 + Random(turn.round).size_up_to(kBlock);
  const gaspi_offset_t out = offset_of(outgoing, my_rank());
  const gaspi_offset_t there = offset_of(written, my_rank());
  const gaspi_offset_t back = offset_of(read_back, my_rank());
  generate({address_of(0) + out, size}, {turn.round});
  ok(gaspi_write(0, out, partner_, segment, there, size, 1, GASPI_BLOCK));
  ok(gaspi_read(0, back, partner_, segment, there, size, 1, GASPI_BLOCK));
  const gaspi_return_t result = gaspi_wait(1, GASPI_BLOCK);
  if (result == GASPI_SUCCESS) {
    require_equal({address_of(0) + back, size}, {address_of(0) + out, size});
  }
  return result;
}

gaspi_return_t Activities::read_tagged(Turn turn) {
  const gaspi_offset_t back = offset_of(read_back, my_rank());
  const gaspi_offset_t there = offset_of(letters, partner_) + turn.round % kKiB;
  ok(gaspi_operation_submit(GASPI_OP_READ, turn.round, 1, back, partner_, 1, there, 8, 0, 0, 2,
                            GASPI_BLOCK));
  gaspi_number_t done = 0;
  gaspi_tag_t tag = 0;
  gaspi_status_t status{};
  gaspi_request_wait(2, 1, &done, &tag, &status, GASPI_BLOCK);
  require(done == 1 && tag == turn.round, "a tagged operation completes even if it fails");
  if (status.error == GASPI_SUCCESS) {
    require_pattern(address_of(1) + back, 8, Pattern{partner_} + there);
  }
  return status.error;
}

gaspi_return_t Activities::add(Turn turn) {
  const gaspi_segment_id_t segment = turn.round % 2;
  gaspi_atomic_value_t old = 0;
  const gaspi_return_t result =
      gaspi_atomic_fetch_add(segment, offset_of(word, my_rank()), partner_, 1, &old, GASPI_BLOCK);
  if (result != GASPI_SUCCESS) return result;
  require(turn.round <= 2 || old == last_words_[segment] + 1, "an atomic counts on");
  last_words_[segment] = old;
  return result;
}

gaspi_return_t Activities::send(Turn /*turn*/) {
  const gaspi_offset_t offset = offset_of(letters, victim_);
  if (my_rank() != victim_) {
    return while_wanted(
        [&](auto timeout) { return gaspi_passive_send(0, offset, victim_, kKiB, timeout); });
  }
  gaspi_rank_t sender = 0;
  const gaspi_return_t result = while_wanted(
      [&](auto timeout) { return gaspi_passive_receive(0, offset, &sender, kKiB, timeout); });
  if (result == GASPI_SUCCESS)
    require_pattern(address_of(0) + offset, kKiB, Pattern{sender} + offset);
  return result;
}

// The victim streams to the others. A notification that it got out vouches for all its data.
gaspi_return_t Activities::stream(Turn turn) {
  const gaspi_offset_t offset = offset_of(streamed, victim_);
  const gaspi_segment_id_t segment = turn.round % 2;
  FirstFailure outcome;
  if (my_rank() == victim_) {
    generate({address_of(0) + offset, kBlock}, {turn.round});
    for (const gaspi_rank_t rank : all_ranks_but(victim_)) {
      ok(gaspi_write_notify(0, offset, rank, segment, offset, kBlock, 0, 1, 3, GASPI_BLOCK));
    }
    for (const gaspi_rank_t rank : all_ranks_but(victim_)) outcome(take_from(rank, 0, 1 + rank));
  } else if (outcome(take_from(victim_, segment, 0))) {
    require_pattern(address_of(segment) + offset, kBlock, {turn.round});
    ok(gaspi_notify(0, victim_, 1 + my_rank(), 1, 3, GASPI_BLOCK));
  }
  outcome(gaspi_wait(3, GASPI_BLOCK));
  return outcome;
}

}  // namespace gasket::test
