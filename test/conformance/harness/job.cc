#include "test/conformance/harness/job.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "runtime/base/text.h"

namespace gasket::test {
namespace {

double read_scale() {
  const char* setting = std::getenv("GASKET_TEST_SCALE");
  if (setting == nullptr) return 1;
  char* end = nullptr;
  const double scale = std::strtod(setting, &end);
  if (*end != '\0' || !(scale > 0 && scale <= 100)) {
    fail(text("GASKET_TEST_SCALE={} is not a factor above 0 and up to 100", setting));
  }
  return scale;
}

}  // namespace

std::size_t scaled(std::size_t amount, std::size_t least) {
  static const double scale = read_scale();
  return std::max(std::size_t(double(amount) * scale), least);
}

std::vector<std::size_t> telling_sizes(std::size_t largest) {
  std::vector<std::size_t> sizes = {0, 1, 2, 3, 5};
  for (std::size_t power = 8; power < largest; power *= power < 128 * kKiB ? 2 : 8) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  sizes.push_back(largest);
  return sizes;
}

gaspi_rank_t my_rank() { return value_of(gaspi_proc_rank); }
gaspi_rank_t rank_count() { return value_of(gaspi_proc_num); }
gaspi_rank_t next_rank() { return (my_rank() + 1) % rank_count(); }
gaspi_rank_t previous_rank() { return (my_rank() + rank_count() - 1) % rank_count(); }

Ranks all_ranks() {
  Ranks ranks(rank_count());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

Ranks members_of(gaspi_group_t group) {
  gaspi_number_t size = 0;
  ok(gaspi_group_size(group, &size));
  Ranks members(size);
  ok(gaspi_group_ranks(group, members.data()));
  return members;
}

Ranks corrupt_ranks() {
  std::vector<gaspi_state_t> states(rank_count(), GASPI_STATE_CORRUPT);
  ok(gaspi_state_vec_get(states.data()));
  Ranks corrupt = all_ranks();
  std::erase_if(corrupt, [&](gaspi_rank_t rank) { return states[rank] == GASPI_STATE_HEALTHY; });
  return corrupt;
}

bool includes(const Ranks& ranks, gaspi_rank_t rank) { return std::ranges::count(ranks, rank) > 0; }

void barrier(gaspi_group_t group, Place place) { ok(gaspi_barrier(group, GASPI_BLOCK), place); }

std::size_t sum_over(gaspi_group_t group, std::size_t value, Place place) {
  std::size_t sum = 0;
  ok(gaspi_allreduce(&value, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, group, GASPI_BLOCK), place);
  return sum;
}

void wait_for_queue(gaspi_queue_id_t queue, Place place) {
  ok(gaspi_wait(queue, GASPI_BLOCK), place);
}

gaspi_number_t entries_in(gaspi_queue_id_t queue, Place place) {
  gaspi_number_t entries = 0;
  ok(gaspi_queue_size(queue, &entries), place);
  return entries;
}

void post(gaspi_queue_id_t queue, const std::function<gaspi_return_t()>& call, Place place) {
  gaspi_return_t result = GASPI_SUCCESS;
  while ((result = call()) == GASPI_QUEUE_FULL) wait_for_queue(queue, place);
  ok(result, place);
}

void on_threads(unsigned count, const std::function<void(unsigned)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (unsigned index = 0; index < count; ++index) threads.emplace_back(body, index);
}

Group::Group(const Ranks& members, State state, Place place) {
  ok(gaspi_group_create(&id_), place);
  for (const gaspi_rank_t member : members) ok(gaspi_group_add(id_, member), place);
  if (state == committed) ok(gaspi_group_commit(id_, GASPI_BLOCK), place);
}

Group::~Group() { ok(gaspi_group_delete(id_)); }

void on_several_groups(const std::function<void(gaspi_group_t)>& body) {
  body(GASPI_GROUP_ALL);
  // Eight ranks split into five and three, three into two and one.
  Ranks members = all_ranks();
  std::erase_if(members, [](int rank) { return (rank % 3 == 0) != (my_rank() % 3 == 0); });
  body(Group(members));
}

Queue::Queue(Place place) { ok(gaspi_queue_create(&id_, GASPI_BLOCK), place); }
Queue::~Queue() { ok(gaspi_queue_delete(id_)); }

}  // namespace gasket::test
