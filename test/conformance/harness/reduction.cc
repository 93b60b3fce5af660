#include "test/conformance/harness/reduction.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace gasket::test {
namespace {

std::size_t bytes_of(gaspi_datatype_t type, std::size_t count) {
  const bool narrow = type == GASPI_TYPE_INT || type == GASPI_TYPE_UINT || type == GASPI_TYPE_FLOAT;
  return count * (narrow ? 4 : 8);
}

// Unsigned values use every bit and may wrap; signed ones leave room for the sum of 2^10 ranks.
template <typename Value>
Value draw(Random& random) {
  if (std::is_unsigned_v<Value>) return Value(random.next());
  return Value(std::int64_t(random.next()) >> (64 - (std::numeric_limits<Value>::digits - 10)));
}

template <typename Value>
void prepare(Reduction& reduction, gaspi_operation_t operation, gaspi_group_t group) {
  std::vector<Value> result;
  std::vector<Value> values(reduction.input.size() / sizeof(Value));
  for (const gaspi_rank_t member : members_of(group)) {
    Random random(mix({member, operation, values.size()}));
    for (Value& value : values) value = draw<Value>(random);
    if (member == my_rank()) {
      const auto bytes = std::as_bytes(std::span(values));
      std::ranges::copy(bytes, reduction.input.data());
      std::ranges::copy(bytes, reduction.in_place.data());
      reduction.input.expect(0, bytes);
    }
    if (result.empty()) {
      result = values;
      continue;
    }
    std::ranges::transform(result, values, result.begin(), [&](Value one, Value other) {
      if (operation == GASPI_OP_SUM) return Value(one + other);
      return operation == GASPI_OP_MIN ? std::min(one, other) : std::max(one, other);
    });
  }
  reduction.output.expect(0, std::as_bytes(std::span(result)));
  reduction.in_place.expect(0, std::as_bytes(std::span(result)));
}

}  // namespace

Reduction::Reduction(gaspi_operation_t operation, gaspi_datatype_t type, std::size_t count,
                     gaspi_group_t group)
    : input(bytes_of(type, count), {0}), output(input.size(), {1}), in_place(input.size(), {2}) {
  constexpr std::array kByType = {prepare<int>,    prepare<unsigned>, prepare<float>,
                                  prepare<double>, prepare<long>,     prepare<unsigned long>};
  kByType.at(type)(*this, operation, group);
}

std::vector<double> unruly_doubles(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> values(count);
  for (double& value : values) {
    value = double(std::int64_t(random.next()));
    value = std::ldexp(value, -int(random.below(40)));
  }
  return values;
}

}  // namespace gasket::test
