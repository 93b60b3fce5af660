// gaspi_allreduce, gaspi_allreduce_user and gaspix_allreduce.
#include "test/conformance/harness/reduction.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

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

// Each element has its special value on another member, and both zeros meet in every order.
template <typename Value>
void check_nans_and_zeros(const Reducer& reducer, gaspi_datatype_t type, std::size_t count) {
  const auto value_at = [](std::size_t index, gaspi_rank_t rank) {
    const bool is_special = index / 4 % rank_count() == rank;
    const Value values[] = {is_special ? Value(NAN) : Value(rank + 1),
                            is_special ? -Value(NAN) : -Value(INFINITY),
                            Value(is_special ? 0.0 : -0.0), Value(is_special ? -0.0 : 0.0)};
    return values[index % 4];
  };
  const std::size_t period = 4UL * rank_count();
  for (const gaspi_operation_t operation : {GASPI_OP_MIN, GASPI_OP_MAX}) {
    for (std::size_t first = 0; first < period; first += count) {
      std::vector<Value> values(count);
      for (std::size_t at = 0; at < count; ++at) values[at] = value_at(first + at, my_rank());
      ok(reducer.reduce(values.data(), values.data(), count, operation, type, GASPI_GROUP_ALL,
                        GASPI_BLOCK));
      for (std::size_t at = 0; at < count; ++at) {
        const std::size_t index = first + at;
        if (index % 4 < 2) {
          ASSERT_TRUE(std::isnan(values[at])) << index << " of " << count << " is " << values[at];
          continue;
        }
        const bool is_negative = rank_count() > 1 ? operation == GASPI_OP_MIN : index % 4 == 3;
        ASSERT_EQ(values[at], 0) << index << " of " << count;
        ASSERT_EQ(std::signbit(values[at]), is_negative) << index << " of " << count;
      }
    }
  }
}

TEST_P(Allreduce, OfMinimaAndMaximaKeepsNansAndOrdersZeros) {
  for (const std::size_t count : {1UL, 37UL, 255UL, 601UL, 5003UL}) {
    if (count > GetParam().longest()) continue;
    check_nans_and_zeros<float>(GetParam(), GASPI_TYPE_FLOAT, count);
    check_nans_and_zeros<double>(GetParam(), GASPI_TYPE_DOUBLE, count);
  }
}

TEST_P(Allreduce, TakesBuffersThatOverlap) {
  for (const std::size_t count : {5UL, GetParam().longest() / 4}) {
    const Reduction data(GASPI_OP_SUM, GASPI_TYPE_LONG, count, GASPI_GROUP_ALL);
    const std::size_t size = data.input.size();
    for (const auto& [from, to] : {std::pair(0, 16), std::pair(16, 0)}) {
      std::vector<std::byte> both(size + 16);
      std::memcpy(&both[from], data.input.data(), size);
      ok(GetParam().reduce(&both[from], &both[to], count, GASPI_OP_SUM, GASPI_TYPE_LONG,
                           GASPI_GROUP_ALL, GASPI_BLOCK));
      std::memcpy(data.output.data(), &both[to], size);
      data.output.verify();
    }
  }
}

TEST_P(Allreduce, RefusesAnotherWhileOneHasTimedOut) {
  const Segment signals(0, 1);
  for (const std::size_t count : {1UL, 100UL, GetParam().longest() / 4}) {
    const Reduction first(GASPI_OP_SUM, GASPI_TYPE_LONG, count, GASPI_GROUP_ALL);
    const Buffer second(first.input.size(), {7});
    const auto reduce = [&](const Buffer& send, const Buffer& receive, gaspi_operation_t operation,
                            gaspi_datatype_t type, gaspi_timeout_t timeout) {
      return GetParam().reduce(send.data(), receive.data(), count, operation, type, GASPI_GROUP_ALL,
                               timeout);
    };
    with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
      const gaspi_return_t result =
          reduce(first.input, first.output, GASPI_OP_SUM, GASPI_TYPE_LONG, timeout);
      if (result != GASPI_TIMEOUT) return result;
      for (const gaspi_return_t other :
           {reduce(second, second, GASPI_OP_SUM, GASPI_TYPE_LONG, GASPI_TEST),
            reduce(second, first.output, GASPI_OP_SUM, GASPI_TYPE_LONG, GASPI_TEST),
            reduce(first.input, first.output, GASPI_OP_MAX, GASPI_TYPE_LONG, GASPI_TEST),
            reduce(first.input, first.output, GASPI_OP_SUM, GASPI_TYPE_DOUBLE, GASPI_TEST)}) {
        returns(GASPI_ERR_ACTIVE_COLL, other);
      }
      return result;
    });
    first.output.verify();
    second.verify();
  }
}

TEST_P(Allreduce, ResumesWithEqualInputAtAnotherAddress) {
  const Segment signals(0, 1);
  std::deque<Reduction> copies;
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    if (copies.size() == 3) copies.pop_front();
    const Reduction& data = copies.emplace_back(GASPI_OP_SUM, GASPI_TYPE_INT, 9, GASPI_GROUP_ALL);
    return GetParam().reduce(data.input.data(), data.output.data(), 9, GASPI_OP_SUM, GASPI_TYPE_INT,
                             GASPI_GROUP_ALL, timeout);
  });
  copies.back().output.verify();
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

TEST(StandardAllreduce, RefusesAnotherThatReusesItsInputBuffer) {
  const Segment signals(0, 1);
  long input = 0;
  long first = 0;
  long second = 0;
  const auto reduce = [&](long value, long& sum, gaspi_timeout_t timeout) {
    input = value;
    return gaspi_allreduce(&input, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_LONG, 0, timeout);
  };
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    const gaspi_return_t result = reduce(1, first, timeout);
    if (result == GASPI_TIMEOUT) returns(GASPI_ERR_ACTIVE_COLL, reduce(100, second, GASPI_TEST));
    return result;
  });
  ok(reduce(100, second, GASPI_BLOCK));
  EXPECT_EQ(first, rank_count());
  EXPECT_EQ(second, 100 * rank_count());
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

TEST(UserAllreduce, RefusesAnotherWhileOneHasTimedOut) {
  const Segment signals(0, 1);
  const gaspi_reduce_operation_t never_run = [](auto...) { return GASPI_ERROR; };
  ByteSum sum{2, 4};
  std::uint64_t first = 1;
  std::uint64_t second = 2;
  const auto reduce = [&](std::uint64_t& value, gaspi_number_t count,
                          gaspi_reduce_operation_t operation, gaspi_timeout_t timeout) {
    return gaspi_allreduce_user(&value, &value, count, 8 / count, operation, &sum, 0, timeout);
  };
  with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
    const gaspi_return_t result = reduce(first, 2, ByteSum::combine, timeout);
    if (result != GASPI_TIMEOUT) return result;
    for (const gaspi_return_t other :
         {reduce(second, 2, ByteSum::combine, GASPI_TEST),
          reduce(first, 1, ByteSum::combine, GASPI_TEST), reduce(first, 2, never_run, GASPI_TEST),
          gaspi_allreduce(&first, &first, 2, GASPI_OP_MIN, GASPI_TYPE_INT, 0, GASPI_TEST)}) {
      returns(GASPI_ERR_ACTIVE_COLL, other);
    }
    return result;
  });
  EXPECT_EQ(first, rank_count() % 256U);
  EXPECT_EQ(second, 2U);
}

TEST(UserAllreduce, TimesOutAndResumesOnce) {
  const Segment signals(0, 1);
  ByteSum{9, 24}.check(GASPI_GROUP_ALL,
                       [&](const TimedCall& call) { with_latecomer(signals, 0, call); });
}

}  // namespace
}  // namespace gasket::test
