#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/plugin/component.h"

namespace gasket {

// A place in a grid, counted with the last coordinate running fastest.
using Cell = std::uint16_t;
inline constexpr Cell kNoCell = 0xffff;

// A Cartesian grid, and who talks to whom in it.
struct Grid {
  struct Axis {
    std::uint32_t extent;
    bool periodic;
  };
  struct Neighbour {
    std::vector<std::int32_t> offset;  // along each axis
    std::uint32_t weight;
  };

  std::vector<Axis> axes;
  std::vector<Neighbour> stencil;
};

// How the hosts are connected.
struct Network {
  enum class Shape { flat, mesh, torus, tree };
  // A host's coordinates in a mesh or torus, or the switches on its way down from a tree's root.
  using Place = std::vector<std::uint32_t>;

  bool is_lattice() const { return shape == Shape::mesh || shape == Shape::torus; }

  Shape shape = Shape::flat;
  std::vector<std::uint32_t> extents;  // of a mesh or torus
  std::vector<Place> places;           // one for each host; each is empty in a flat network
};

// A grid with as many cells as there are members. Every host has a member.
struct MappingProblem {
  struct Member {
    std::uint32_t host;
    std::int32_t numa_node;  // -1: not bound to one
  };

  std::size_t size() const { return members.size(); }
  std::size_t host_count() const { return network.places.size(); }

  // Where each entry of the stencil leads: kNoCell if out of the grid or back to `cell`.
  std::span<const Cell> neighbours_of(std::size_t cell) const {
    return std::span(neighbours).subspan(cell * grid.stencil.size(), grid.stencil.size());
  }

  Grid grid;
  std::vector<Member> members;
  Network network;
  std::vector<Cell> neighbours;
};

// For each cell, the index of the member that sits there.
using Placement = std::vector<std::uint32_t>;

// Proposes who sits where. One member of the group asks all mappers, checks and scores their
// proposals and tells the others, so a mapper need not give the same answer on every rank.
class Mapper {
 public:
  static constexpr const char* kFramework = "mapper";
  using Context = Services;

  virtual ~Mapper() = default;

  // Throws Error, with the reason, if the problem is not one for this mapper.
  virtual Placement propose(const MappingProblem& problem) = 0;
};

}  // namespace gasket
