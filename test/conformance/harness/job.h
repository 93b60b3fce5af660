// The job as a test sees it, and owners for its groups, queues and threads.
#pragma once

#include <GASPI.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "test/conformance/harness/check.h"

namespace gasket::test {

using Ranks = std::vector<gaspi_rank_t>;

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

// `amount` times GASKET_TEST_SCALE, and at least `least`.
std::size_t scaled(std::size_t amount, std::size_t least = 1);

// Sizes on both sides of the limits at which a transport may change its method, up to `largest`.
std::vector<std::size_t> telling_sizes(std::size_t largest);

gaspi_rank_t my_rank();
gaspi_rank_t rank_count();
Ranks all_ranks();
Ranks members_of(gaspi_group_t group);

// Neighbours on the ring of all ranks. In a job of one rank, both are that rank.
gaspi_rank_t next_rank();
gaspi_rank_t previous_rank();

// The ranks that the state vector calls corrupt.
Ranks corrupt_ranks();

bool includes(const Ranks& ranks, gaspi_rank_t rank);

void barrier(gaspi_group_t group = GASPI_GROUP_ALL, Place place = {});
std::size_t sum_over(gaspi_group_t group, std::size_t value, Place place = {});
void wait_for_queue(gaspi_queue_id_t queue = 0, Place place = {});
gaspi_number_t entries_in(gaspi_queue_id_t queue, Place place = {});

// Makes a post, and waits for the queue as often as that is full.
void post(gaspi_queue_id_t queue, const std::function<gaspi_return_t()>& call, Place place = {});

// Runs `body` on `count` threads at once, each with its index, and waits for them.
void on_threads(unsigned count, const std::function<void(unsigned)>& body);

class Group {
 public:
  enum State { uncommitted, committed };

  explicit Group(const Ranks& members, State state = committed, Place place = {});
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  operator gaspi_group_t() const { return id_; }

 private:
  gaspi_group_t id_ = 0;
};

// Runs `body` on GASPI_GROUP_ALL, then on sub-groups of uneven sizes and with gaps, side by side.
void on_several_groups(const std::function<void(gaspi_group_t)>& body);

class Queue {
 public:
  explicit Queue(Place place = {});
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  operator gaspi_queue_id_t() const { return id_; }

 private:
  gaspi_queue_id_t id_ = 0;
};

}  // namespace gasket::test
