#include "runtime/topology/cost.h"
#include "runtime/topology/topology_file.h"
#include "test/fuzz/input.h"

// The input is a grid's dimensions, as gaspi_info takes them, and then a file.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  try {
    fuzz::require(!topology::parse_extents(fuzz::text_of(data, size)).empty(),
                  "a grid has dimensions");
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }

  const fuzz::InputFile file(data, size);
  const std::vector<std::string> hosts = {"n00", "n01", "n10.example.org"};
  try {
    const Network network = topology::read_topology_file(file.path(), hosts);
    fuzz::require(network.places.size() == hosts.size(), "every host has a place");
    fuzz::require(topology::hops_between(network, 0, 2) == topology::hops_between(network, 2, 0),
                  "hops are the same both ways");
    if (!network.is_lattice()) return 0;
    fuzz::require(network.places[0] != network.places[1], "no two hosts share coordinates");
    for (const Network::Place& place : network.places) {
      fuzz::require(std::ranges::equal(place, network.extents, std::less()),
                    "coordinates lie inside the network");
    }
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  return 0;
}
