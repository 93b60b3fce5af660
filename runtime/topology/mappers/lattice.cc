#include "runtime/topology/mappers/lattice.h"

#include <numeric>

#include "runtime/topology/mappers/folding.h"
#include "runtime/topology/mappers/hierarchy.h"

namespace gasket::topology {
namespace {

// Cells times foldings tried, so that large grids take no longer than middling ones.
constexpr std::size_t kFoldingBudget = 1 << 16;
constexpr std::size_t kFewestFoldings = 2;
constexpr std::size_t kMostFoldings = 24;

// Cuts hosts and cells in step, until each host is alone with its cells.
class JointCutter {
 public:
  JointCutter(const Geometry& geometry, Positions positions)
      : geometry_(geometry),
        positions_(std::move(positions)),
        sizes_(host_sizes(geometry.problem())),
        hosts_(sizes_.size()),
        cells_(geometry.all_cells()) {
    std::iota(hosts_.begin(), hosts_.end(), 0);
  }

  // Plane by plane, along one axis after the other. Positions are along the grid's axes.
  HostMap in_layers() {
    cut_layers(cells_, hosts_, cheapest_first(geometry_.box_of(cells_)), 0);
    return result();
  }

  // By halving, which copes with holes. Unless `aligned`, positions have axes of their own.
  HostMap in_halves(bool aligned) {
    cut_halves(cells_, hosts_, aligned);
    return result();
  }

 private:
  using Hosts = std::span<std::uint32_t>;

  void cut_layers(std::span<Cell> cells, Hosts hosts, const AxisOrder& order, std::size_t depth) {
    if (hosts.size() == 1 || depth == order.size()) return;
    const auto position = [&](std::uint32_t host) { return positions_.of(host, order[depth]); };
    std::ranges::sort(hosts, {}, position);
    geometry_.sort(cells, rotated(order, depth));
    while (!hosts.empty()) {
      const Hosts layer(hosts.begin(),
                        std::ranges::upper_bound(hosts, position(hosts[0]), {}, position));
      const std::size_t size = size_of(layer);
      cut_layers(cells.first(size), layer, order, depth + 1);
      cells = cells.subspan(size);
      hosts = hosts.subspan(layer.size());
    }
  }

  void cut_halves(std::span<Cell> cells, Hosts hosts, bool aligned) {
    if (hosts.size() == 1) return;
    AxisOrder order = cheapest_first(geometry_.box_of(cells));
    std::size_t host_axis = 0;
    if (aligned) {
      const auto varies =
          std::ranges::find_if(order, [&](auto axis) { return spread(hosts, axis) > 0; });
      if (varies != order.end()) std::rotate(order.begin(), varies, varies + 1);
      host_axis = order[0];
    } else {
      for (std::size_t axis = 1; axis < positions_.axes; ++axis) {
        if (spread(hosts, axis) > spread(hosts, host_axis)) host_axis = axis;
      }
    }
    const std::size_t lower = split_between_planes(hosts, host_axis);
    const std::size_t size = size_of(hosts.first(lower));
    geometry_.select(cells, size, order);
    cut_halves(cells.first(size), hosts.first(lower), aligned);
    cut_halves(cells.subspan(size), hosts.subspan(lower), aligned);
  }

  // Brings the lower half to the front, as nearly as whole planes allow, and returns its length.
  std::size_t split_between_planes(Hosts hosts, std::size_t axis) const {
    const auto position = [&](std::uint32_t host) { return positions_.of(host, axis); };
    const auto middle = hosts.begin() + std::ssize(hosts) / 2;
    std::ranges::nth_element(hosts, middle, {}, position);
    const auto on_median = [&, median = position(*middle)](std::uint32_t host) {
      return position(host) == median;
    };
    const auto below =
        std::partition(hosts.begin(), middle, std::not_fn(on_median)) - hosts.begin();
    const auto above = hosts.end() - std::partition(middle, hosts.end(), on_median);
    if (below == 0 && above == 0) return hosts.size() / 2;
    return below >= above ? below : hosts.size() - above;
  }

  std::uint32_t spread(Hosts hosts, std::size_t axis) const {
    const auto position = [&](std::uint32_t host) { return positions_.of(host, axis); };
    const auto [lowest, highest] = std::ranges::minmax(hosts, {}, position);
    return position(highest) - position(lowest);
  }

  std::size_t size_of(Hosts hosts) const {
    std::size_t size = 0;
    for (const std::uint32_t host : hosts) size += sizes_[host];
    return size;
  }

  HostMap result() const {
    HostMap map(cells_.size());
    auto cell = cells_.begin();
    for (const std::uint32_t host : hosts_) {
      for (std::uint32_t seat = 0; seat < sizes_[host]; ++seat) map[*cell++] = host;
    }
    return map;
  }

  const Geometry& geometry_;
  Positions positions_;
  std::vector<std::uint32_t> sizes_;
  std::vector<std::uint32_t> hosts_;
  std::vector<Cell> cells_;
};

}  // namespace

void lay_on_lattice(const Geometry& geometry, const HostMapSink& sink) {
  const Occupancy occupancy(geometry.problem().network);
  const Box grid = geometry.box_of(geometry.all_cells());
  const std::size_t count =
      std::clamp(kFoldingBudget / geometry.problem().size(), kFewestFoldings, kMostFoldings);
  for (const Folding& folding : plan_foldings(occupancy, grid, count)) {
    JointCutter cutter(geometry, fold(occupancy, grid, folding));
    sink(cutter.in_layers());
    sink(cutter.in_halves(/*aligned=*/true));
  }
  sink(JointCutter(geometry, occupancy.positions).in_halves(/*aligned=*/false));
}

}  // namespace gasket::topology
