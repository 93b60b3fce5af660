// The one table of what gaspi_bench can measure.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace gasket::bench {

class Trial;

inline constexpr std::size_t kLargestSize = std::size_t(1) << 30;

// What a pattern's parameter means.
enum class Axis { none, bytes, ids, threads };

enum class Unit { microseconds, percent, kibibytes };

struct Pattern {
  std::string_view name;
  std::string_view meaning;
  void (*run)(Trial&);  // null for start-up, which only the driver can time
  Axis axis = Axis::none;
  Unit unit = Unit::microseconds;
  std::size_t smallest = 1;
  std::size_t largest = kLargestSize;
  std::size_t element = 1;  // sizes are rounded down to a multiple
  bool moves_bytes = true;  // where the axis is bytes: whether a bandwidth means anything
};

// In the order in which they run.
std::span<const Pattern> all_patterns();

// Throws if there is none of that name.
const Pattern& pattern_named(std::string_view name);

// One row of the table.
struct Case {
  const Pattern* pattern;
  std::size_t parameter;

  // As the driver and the ranks name it to each other, such as "read:4096".
  std::string key() const;
  static Case from_key(const std::string& key);
};

// The cases of the named patterns, or of all if there are no names.
std::vector<Case> plan_cases(const std::vector<std::string>& names,
                             const std::vector<std::size_t>& sizes,
                             const std::vector<std::size_t>& threads);

}  // namespace gasket::bench
