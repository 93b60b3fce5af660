// gaspi_allreduce, gaspi_allreduce_user and gaspix_allreduce.
#include "test/conformance/harness/reduction.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

constexpr gaspi_operation_t kOperations[] = {GASPI_OP_MIN, GASPI_OP_MAX, GASPI_OP_SUM};
constexpr gaspi_datatype_t kTypes[] = {GASPI_TYPE_INT,    GASPI_TYPE_UINT, GASPI_TYPE_FLOAT,
                                       GASPI_TYPE_DOUBLE, GASPI_TYPE_LONG, GASPI_TYPE_ULONG};

// The two calls that make the built-in reductions.
struct Reducer {
  const char* name;
  gaspi_return_t (*reduce)(void*, void*, std::size_t, gaspi_operation_t, gaspi_datatype_t,
                           gaspi_group_t, gaspi_timeout_t);
  std::size_t shortest;
  std::size_t (*longest)();
};

constexpr Reducer kReducers[] = {
    {"standard",
     [](void* send, void* receive, std::size_t count, auto... rest) {
       return gaspi_allreduce(send, receive, count, rest...);
     },
     1, [] { return std::size_t(value_of(gaspi_allreduce_elem_max)); }},
    {"extended", [](void* send, auto... rest) { return gaspix_allreduce(send, rest...); }, 0,
     [] { return scaled(400'003, 20'003); }},
};

using Allreduce = testing::TestWithParam<Reducer>;
INSTANTIATE_TEST_SUITE_P(, Allreduce, testing::ValuesIn(kReducers),
                         [](const auto& info) { return std::string(info.param.name); });

void check_reduction(const Reducer& reducer, gaspi_operation_t operation, gaspi_datatype_t type,
                     std::size_t count, gaspi_group_t group) {
  const Reduction data(operation, type, count, group);
  for (const auto& [send, receive] :
       {std::pair(&data.input, &data.output), std::pair(&data.in_place, &data.in_place)}) {
    ok(reducer.reduce(send->data(), receive->data(), count, operation, type, group, GASPI_BLOCK));
    receive->verify();
  }
  data.input.verify();
}

void expect_same_on_every_member(std::uint32_t value, gaspi_group_t group) {
  EXPECT_EQ(sum_over(group, value), value * members_of(group).size());
}

TEST_P(Allreduce, CombinesEveryTypeWithEveryOperation) {
  on_several_groups([](gaspi_group_t group) {
    for (const gaspi_datatype_t type : kTypes) {
      for (const gaspi_operation_t operation : kOperations) {
        check_reduction(GetParam(), operation, type, 37, group);
      }
    }
  });
}

TEST_P(Allreduce, TakesEveryLength) {
  on_several_groups([](gaspi_group_t group) {
    const std::size_t longest = GetParam().longest();
    std::size_t turn = 0;
    for (std::size_t count = GetParam().shortest; count < longest; count = 3 * count + 1, ++turn) {
      check_reduction(GetParam(), kOperations[turn % 3], kTypes[turn / 2 % 6], count, group);
    }
    check_reduction(GetParam(), GASPI_OP_SUM, GASPI_TYPE_DOUBLE, longest, group);
  });
}

// Sums depend on their order, and minima on that of their operands where zeros or NaNs meet.
TEST_P(Allreduce, GivesTheSameBitsOnEveryMemberAndEveryTime) {
  on_several_groups([](gaspi_group_t group) {
    Random delays(my_rank());
    for (const std::size_t count : {8UL, GetParam().longest() / 8}) {
      std::vector<double> input = unruly_doubles(count, my_rank());
      input[0] = my_rank() % 2 == 0 ? 0.0 : -0.0;
      input[1] = my_rank() % 2 == 0 ? NAN : 1.0;
      input[2] = my_rank() % 2 == 0 ? NAN : -NAN;
      for (const gaspi_operation_t operation : kOperations) {
        std::vector<double> results[2] = {input, input};
        for (std::vector<double>& result : results) {
          sleep_milliseconds(delays.below(3));
          ok(GetParam().reduce(input.data(), result.data(), count, operation, GASPI_TYPE_DOUBLE,
                               group, GASPI_BLOCK));
        }
        const auto bytes = std::as_bytes(std::span(results[0]));
        require_equal(std::as_bytes(std::span(results[1])), bytes);
        expect_same_on_every_member(checksum(bytes), group);
      }
    }
  });
}

TEST_P(Allreduce, TimesOutAndResumesOnce) {
  const Segment signals(0, 1);
  for (const gaspi_rank_t latecomer : {0, rank_count() - 1}) {
    const std::size_t count = latecomer == 0 ? GetParam().longest() / 4 : 5;
    const Reduction data(GASPI_OP_SUM, GASPI_TYPE_LONG, count, GASPI_GROUP_ALL);
    with_latecomer(signals, latecomer, [&](gaspi_timeout_t timeout) {
      return GetParam().reduce(data.in_place.data(), data.in_place.data(), count, GASPI_OP_SUM,
                               GASPI_TYPE_LONG, GASPI_GROUP_ALL, timeout);
    });
    data.in_place.verify();
  }
}

TEST_P(Allreduce, LetsAFastRankStartTheNext) {
  for (std::size_t round = 0; round < scaled(300, 20); ++round) {
    std::size_t value = round * my_rank();
    ok(GetParam().reduce(&value, &value, 1, GASPI_OP_MAX, GASPI_TYPE_ULONG, GASPI_GROUP_ALL,
                         GASPI_BLOCK));
    EXPECT_EQ(value, round * (rank_count() - 1));
  }
}

TEST(StandardAllreduce, CapturesItsInputInTheFirstCall) {
  const Segment signals(0, 1);
  Reduction data(GASPI_OP_SUM, GASPI_TYPE_INT, 100, GASPI_GROUP_ALL);
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    const gaspi_return_t result = gaspi_allreduce(data.input.data(), data.output.data(), 100,
                                                  GASPI_OP_SUM, GASPI_TYPE_INT, 0, timeout);
    data.input.fill(0, data.input.size(), {0});
    return result;
  });
  data.output.verify();
}

// Adds bytes, so elements may have any size.
struct ByteSum {
  static gaspi_return_t combine(void* one, void* other, void* result, void* state,
                                gaspi_number_t count, gaspi_size_t element_size, gaspi_timeout_t) {
    auto& sum = *static_cast<ByteSum*>(state);
    EXPECT_EQ(count, sum.count);
    EXPECT_EQ(element_size, sum.element_size);
    const std::size_t size = count * element_size;
    for (const void* operand : {one, other}) {
      EXPECT_GE(std::size_t(std::abs(std::intptr_t(result) - std::intptr_t(operand))), size);
    }
    if (sum.hesitates && ++sum.calls % 3 != 0) {
      std::memset(result, 0xee, size);
      return GASPI_TIMEOUT;
    }
    add(one, other, result, size);
    return GASPI_SUCCESS;
  }

  static void add(const void* one, const void* other, void* result, std::size_t size) {
    const auto* first = static_cast<const unsigned char*>(one);
    std::transform(first, first + size, static_cast<const unsigned char*>(other),
                   static_cast<unsigned char*>(result), std::plus());
  }

  // `finish` is given the call, and makes it as often as it needs.
  void check(gaspi_group_t group, const std::function<void(const TimedCall&)>& finish) {
    const Buffer input(count * element_size, {my_rank()});
    Buffer output(input.size(), {0});
    std::vector<std::byte> expected(input.size());
    for (const gaspi_rank_t member : members_of(group)) {
      add(expected.data(), Buffer(input.size(), {member}).data(), expected.data(), input.size());
    }
    output.expect(0, expected);
    finish([&](gaspi_timeout_t timeout) {
      return gaspi_allreduce_user(input.data(), output.data(), count, element_size, combine, this,
                                  group, timeout);
    });
    output.verify();
    input.verify();
  }

  gaspi_number_t count;
  gaspi_size_t element_size;
  bool hesitates = false;
  unsigned calls = 0;
};

TEST(UserAllreduce, GetsWholeVectorsOfAnyElementSize) {
  on_several_groups([](gaspi_group_t group) {
    const gaspi_size_t most = value_of(gaspi_allreduce_buf_size);
    for (ByteSum sum : {ByteSum{1, 1}, {7, 3}, {1, most}, {gaspi_number_t(most / 8), 8}}) {
      sum.check(group, [](const TimedCall& call) { ok(call(GASPI_BLOCK)); });
    }
  });
}

TEST(UserAllreduce, ResumesAfterItsOperationTimesOut) {
  ByteSum{.count = 9, .element_size = 24, .hesitates = true}.check(
      GASPI_GROUP_ALL, [](const TimedCall& call) { test_until_done(call); });
}

TEST(UserAllreduce, TimesOutAndResumesOnce) {
  const Segment signals(0, 1);
  ByteSum{9, 24}.check(GASPI_GROUP_ALL,
                       [&](const TimedCall& call) { with_latecomer(signals, 0, call); });
}

}  // namespace
}  // namespace gasket::test
