// The ranks of cart_test. usage: cart_job SCENARIO...
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "GASPIX.h"

namespace {

using Ranks = std::vector<gaspi_rank_t>;

gaspi_rank_t self = 0;
gaspi_rank_t job_size = 0;

void expect_equal(long actual, long expected, int line = __builtin_LINE()) {
  if (actual == expected) return;
  std::fprintf(stderr, "cart_job.cc:%d: rank %d has %ld, not %ld\n", line, self, actual, expected);
  std::exit(EXIT_FAILURE);
}

void ok(gaspi_return_t status, int line = __builtin_LINE()) {
  expect_equal(status, GASPI_SUCCESS, line);
}

// The arguments of gaspix_cart_create.
struct Request {
  gaspi_return_t create(gaspi_timeout_t timeout = GASPI_BLOCK) {
    return gaspix_cart_create(group, dims.size(), dims.data(), periodic, stencil, &cart, timeout);
  }

  std::vector<int> dims;
  const int* periodic = nullptr;
  const gaspix_stencil_t* stencil = nullptr;
  gaspi_group_t group = GASPI_GROUP_ALL;
  gaspix_cart_t cart = 0;
};

gaspi_group_t group_of(const Ranks& members) {
  gaspi_group_t group = 0;
  ok(gaspi_group_create(&group));
  for (const gaspi_rank_t member : members) ok(gaspi_group_add(group, member));
  ok(gaspi_group_commit(group, GASPI_BLOCK));
  return group;
}

// Checks that all members hold the same permutation of themselves, and returns it.
Ranks agreed_ranks(const Request& request) {
  gaspi_number_t size = 0;
  ok(gaspi_group_size(request.group, &size));
  Ranks members(size);
  Ranks mine(size);
  ok(gaspi_group_ranks(request.group, members.data()));
  ok(gaspix_cart_ranks(request.cart, mine.data()));
  Ranks last = mine;
  ok(gaspix_broadcast(last.data(), size * sizeof last[0], members.back(), request.group,
                      GASPI_BLOCK));
  expect_equal(mine == last, true);
  expect_equal(std::ranges::is_permutation(mine, members), true);
  return mine;
}

void queries() {
  const int periodic[] = {0, 7};
  Request request{{0, 0}, periodic};
  ok(gaspix_cart_dims(job_size, 2, request.dims.data()));
  ok(request.create());
  const gaspix_cart_t cart = request.cart;
  const Ranks ranks = agreed_ranks(request);
  const int rows = request.dims[0];
  const int columns = request.dims[1];
  const auto at = [&](long row, long column) {
    return row < 0 || row >= rows ? GASPIX_NO_RANK
                                  : ranks[row * columns + (column % columns + columns) % columns];
  };

  int coords[2];
  gaspi_rank_t found = 0;
  gaspi_rank_t other = 0;
  gaspi_number_t index = 0;
  for (gaspi_rank_t rank = 0; rank < job_size; ++rank) {
    ok(gaspix_cart_coords(cart, rank, coords));
    expect_equal(at(coords[0], coords[1]), rank);
    ok(gaspix_cart_index(cart, rank, &index));
    expect_equal(ranks.at(index), rank);
    coords[0] += 1, coords[1] -= 2 * columns + 1;
    ok(gaspix_cart_rank(cart, coords, &found));
    expect_equal(found, at(coords[0], coords[1]));
  }
  ok(gaspix_cart_coords(cart, self, coords));
  for (const long distance : {1, -2, 0, INT_MAX, INT_MIN}) {
    ok(gaspix_cart_shift(cart, 0, int(distance), &found, &other));
    expect_equal(found, at(coords[0] - distance, coords[1]));
    expect_equal(other, at(coords[0] + distance, coords[1]));
    ok(gaspix_cart_shift(cart, 1, int(distance), &found, &other));
    expect_equal(found, at(coords[0], coords[1] - distance));
    expect_equal(other, at(coords[0], coords[1] + distance));
  }

  expect_equal(gaspix_cart_coords(cart, job_size, coords), GASPI_ERR_INV_RANK);
  expect_equal(gaspix_cart_index(cart, job_size, &index), GASPI_ERR_INV_RANK);
  expect_equal(gaspix_cart_shift(cart, 2, 1, &found, &other), GASPI_ERR_INV_NUM);
  for (const gaspi_return_t status :
       {gaspix_cart_coords(cart, 0, nullptr), gaspix_cart_rank(cart, nullptr, &found),
        gaspix_cart_rank(cart, coords, nullptr), gaspix_cart_shift(cart, 0, 1, &found, nullptr),
        gaspix_cart_index(cart, 0, nullptr), gaspix_cart_ranks(cart, nullptr)}) {
    expect_equal(status, GASPI_ERR_NULLPTR);
  }
  ok(gaspix_cart_free(cart));
  ok(request.create());
  expect_equal(gaspix_cart_coords(cart, self, coords), GASPI_ERR_INV_GROUP);
  expect_equal(gaspix_cart_free(cart), GASPI_ERR_INV_GROUP);
}

void subgroups() {
  Ranks members;
  for (gaspi_rank_t rank = self % 2; rank < job_size; rank += 2) members.push_back(rank);
  Request request{.dims = {int(members.size())}, .group = group_of(members)};
  ok(request.create());
  const Ranks ranks = agreed_ranks(request);
  ok(gaspi_group_delete(request.group));
  int place = -1;
  ok(gaspix_cart_coords(request.cart, self, &place));
  expect_equal(ranks.at(place), self);
  expect_equal(gaspix_cart_coords(request.cart, self ^ 1, &place), GASPI_ERR_INV_RANK);
  expect_equal(request.create(), GASPI_ERR_INV_GROUP);
}

// Every rank draws the same groups, grids and stencils.
void random_grids() {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Ranks members;
    for (gaspi_rank_t rank = 0; rank < job_size; ++rank) {
      if (random() % 4 != 0) members.push_back(rank);
    }
    if (!std::ranges::binary_search(members, self)) continue;
    int periodic[3];
    int offsets[4 * 3];
    gaspi_number_t shares[4];
    std::ranges::generate(periodic, [&] { return int(random() % 2); });
    std::ranges::generate(offsets, [&] { return int(random() % 5) - 2; });
    std::ranges::generate(shares, [&] { return gaspi_number_t(random() % 9); });
    const gaspix_stencil_t stencil = {4, offsets, shares};
    Request request{std::vector<int>(1 + random() % 3), periodic,
                    seed % 2 == 0 ? &stencil : nullptr, group_of(members)};
    ok(gaspix_cart_dims(members.size(), request.dims.size(), request.dims.data()));
    ok(request.create());
    agreed_ranks(request);
    ok(gaspix_cart_free(request.cart));
    ok(gaspi_group_delete(request.group));
  }
}

// Each member in turn is the only one to get something wrong.
void refusals() {
  const int flags[] = {1, 0};
  const int offsets[] = {1, 0};
  const gaspix_stencil_t one_way = {1, offsets, nullptr};
  const gaspix_stencil_t no_offsets = {1, nullptr, nullptr};
  const gaspix_stencil_t too_long = {GASPIX_STENCIL_MAX + 1, offsets, nullptr};
  const Request good{{job_size, 1}};
  const std::pair<Request, gaspi_return_t> cases[] = {
      {{{1, job_size}}, GASPI_ERR_INV_SIZE},
      {{good.dims, flags}, GASPI_ERR_INV_SIZE},
      {{good.dims, nullptr, &one_way}, GASPI_ERR_INV_SIZE},
      {{{job_size, 2}}, GASPI_ERR_INV_NUM},
      {{{-job_size, -1}}, GASPI_ERR_INV_NUM},
      {{std::vector(GASPIX_CART_DIMS_MAX + 1, 1)}, GASPI_ERR_INV_NUM},
      {{good.dims, nullptr, &too_long}, GASPI_ERR_INV_NUM},
      {{good.dims, nullptr, &no_offsets}, GASPI_ERR_NULLPTR},
  };
  for (gaspi_rank_t culprit = 0; culprit < job_size; ++culprit) {
    for (const auto& [bad, status] : cases) {
      Request request = self == culprit ? bad : good;
      expect_equal(request.create(), status);
      expect_equal(long(request.cart), 0);
    }
    gaspix_cart_t cart = 0;
    expect_equal(gaspix_cart_create(GASPI_GROUP_ALL, 2, good.dims.data(), nullptr, nullptr,
                                    self == culprit ? nullptr : &cart, GASPI_BLOCK),
                 GASPI_ERR_NULLPTR);
  }
  ok(Request(good).create());
}

// The last rank joins only after the others have timed out, with a reduction pending too.
void resumption() {
  const bool late = self == job_size - 1;
  Request request{{job_size}};
  int one = 1;
  int sum = 0;
  const auto reduce = [&](gaspi_timeout_t timeout) {
    return gaspi_allreduce(&one, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_INT, GASPI_GROUP_ALL, timeout);
  };
  if (!late) {
    expect_equal(reduce(GASPI_TEST), GASPI_TIMEOUT);
    expect_equal(request.create(GASPI_TEST), GASPI_TIMEOUT);
    expect_equal(request.create(5), GASPI_TIMEOUT);
  }
  ok(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  gaspi_return_t status = GASPI_TIMEOUT;
  while (status == GASPI_TIMEOUT) status = request.create(GASPI_TEST);
  ok(status);
  ok(reduce(GASPI_BLOCK));
  expect_equal(sum, job_size);
  agreed_ranks(request);

  // What a deleted group had under way is not resumed by the next group with its id.
  Ranks everybody(job_size);
  ok(gaspi_group_ranks(GASPI_GROUP_ALL, everybody.data()));
  request.group = group_of(everybody);
  if (!late) expect_equal(request.create(GASPI_TEST), GASPI_TIMEOUT);
  ok(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  ok(gaspi_group_delete(request.group));
  request = {.dims = {1, job_size}, .group = group_of(everybody)};
  ok(request.create());
  agreed_ranks(request);
}

void death() {
  if (self == 0) std::_Exit(EXIT_FAILURE);
  expect_equal(Request{{job_size}}.create(), GASPI_ERROR);
  std::puts("survived");
}

// The weights decide which way a host's two ranks lie.
void weights() {
  const int offsets[] = {1, 0, 0, 1};
  for (const gaspi_number_t heavy : {0, 1}) {
    const gaspi_number_t shares[] = {heavy == 0 ? 100U : 1U, heavy == 1 ? 100U : 1U};
    const gaspix_stencil_t stencil = {2, offsets, shares};
    Request request{{job_size / 2, 2}, nullptr, &stencil};
    ok(request.create());
    const Ranks ranks = agreed_ranks(request);
    gaspi_number_t hosts[2];
    ok(gaspix_proc_host(ranks[0], &hosts[0], nullptr));
    ok(gaspix_proc_host(ranks[heavy == 0 ? 2 : 1], &hosts[1], nullptr));
    expect_equal(hosts[0], hosts[1]);
  }
}

// As gaspi_info --map does, or the error.
void print_place() {
  Request request{{job_size / 2, 2}};
  const gaspi_return_t status = request.create();
  if (status != GASPI_SUCCESS) return void(std::printf("error %d\n", status));
  agreed_ranks(request);
  int coords[2];
  const char* host = nullptr;
  ok(gaspix_cart_coords(request.cart, self, coords));
  ok(gaspix_proc_host(self, nullptr, &host));
  std::printf("%d %s %d %d\n", self, host, coords[0], coords[1]);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> scenarios = {
      {"queries", queries},   {"subgroups", subgroups},   {"random", random_grids},
      {"refusals", refusals}, {"resumption", resumption}, {"death", death},
      {"weights", weights},   {"print", print_place}};
  Request early{{0, 5, 0}};
  ok(gaspix_cart_dims(30, 3, early.dims.data()));
  expect_equal(early.dims == std::vector{3, 5, 2}, true);
  expect_equal(early.create(), GASPI_ERR_NOINIT);
  ok(gaspi_proc_init(GASPI_BLOCK));
  ok(gaspi_proc_rank(&self));
  ok(gaspi_proc_num(&job_size));
  for (int index = 1; index < argc; ++index) scenarios.at(argv[index])();
  ok(gaspi_proc_term(GASPI_BLOCK));
} catch (const std::exception& error) {
  std::fprintf(stderr, "cart_job: %s\n", error.what());
  return EXIT_FAILURE;
}
