#pragma once

#include <array>
#include <deque>
#include <optional>

#include "test/failure/ranks/scenario.h"
#include "test/failure/stage.h"

namespace gasket::test {

// Everything that can depend on the victim, at once, each on a thread of its own. Any call may
// fail, but one that succeeds must have moved the right data.
class Activities {
 public:
  // Takes the test's own memory, and needs no job yet.
  Activities(gaspi_rank_t victim, gaspi_rank_t ranks);

  // Makes segments 0 and 1, and groups. Returns whether every call succeeded.
  bool prepare();

  void run_until_all_have_failed();
  void run_until_told(Stage& stage);

 private:
  struct Turn {
    std::size_t round;
    gaspi_group_t group;
  };
  using Activity = gaspi_return_t (Activities::*)(Turn);

  gaspi_return_t meet(Turn turn);
  gaspi_return_t reduce(Turn turn);
  gaspi_return_t gather(Turn turn);
  gaspi_return_t commit(Turn turn);
  gaspi_return_t create(Turn turn);
  gaspi_return_t write_and_read(Turn turn);
  gaspi_return_t read_tagged(Turn turn);
  gaspi_return_t add(Turn turn);
  gaspi_return_t send(Turn turn);
  gaspi_return_t stream(Turn turn);

  // For calls that need the partner's program, which may have finished.
  gaspi_return_t while_wanted(const TimedCall& call) const;
  gaspi_return_t take_from(gaspi_rank_t sender, gaspi_segment_id_t segment,
                           gaspi_notification_id_t id) const;

  static constexpr std::size_t kCollectiveSteps = 5;  // they come first
  static constexpr std::array<Activity, 10> kSteps = {
      &Activities::meet,   &Activities::reduce,      &Activities::gather,
      &Activities::commit, &Activities::create,      &Activities::write_and_read,
      &Activities::add,    &Activities::read_tagged, &Activities::send,
      &Activities::stream};

  const gaspi_rank_t victim_;
  const gaspi_rank_t partner_;
  std::byte* const bound_memory_;
  const Stage* stage_ = nullptr;
  std::deque<Group> groups_;
  gaspi_atomic_value_t last_words_[2] = {};
};

}  // namespace gasket::test
