#pragma once

#include <string>

#include "runtime/topology/grid.h"

namespace gasket::topology {

// The network of GASPI_TOPOLOGY_FILE, or a flat one if that is unset.
Network find_network(const std::vector<std::string>& hosts, const Services& services);

// Reads a mesh, a torus or Slurm's topology.conf, and finds `hosts` in it. Throws Error with the
// file, the line and the cause.
Network read_topology_file(const std::string& path, const std::vector<std::string>& hosts);

// Reads "5x3x2", also with spaces or commas. Throws Error.
Extents parse_extents(std::string_view description);

// As in "torus 5x3x2".
std::string describe(const Network& network);

}  // namespace gasket::topology
