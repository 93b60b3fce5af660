#pragma once

#include <optional>
#include <string>

#include "runtime/topology/grid.h"

namespace gasket::topology {

// The names of a network's axes, of which there are at most so many.
inline constexpr std::string_view kAxisLetters = "xyzabc";

// Host names that hold their coordinates, such as node_{x}{y}{z} or r{y:2}n{x}.
class NamePattern {
 public:
  // `extents` may be empty. Throws Error.
  NamePattern(std::string_view pattern, const Extents& extents);

  std::size_t axes() const { return fields_.size(); }

  // Letter case does not matter, nor does a domain that only one of the two has.
  std::optional<Network::Place> match(std::string_view host) const;

 private:
  struct Field {
    std::string before;
    std::size_t axis;
    std::size_t digits;  // 0: all that there are
  };

  void add_field(std::string before, std::string_view specification);

  std::vector<Field> fields_;
  std::string tail_;
};

}  // namespace gasket::topology
