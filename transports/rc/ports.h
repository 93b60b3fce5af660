// Chooses a port, and the entries of its tables. These are pure functions of what was queried, so
// hardware that is not at hand can be tested as data.
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/plugin/component.h"

namespace gasket::rc {

using Gid = std::array<std::uint8_t, 16>;

bool is_ipv4(const Gid& gid);
bool same_subnet(const Gid& one, const Gid& other);
std::string gid_text(const Gid& gid);

constexpr unsigned mtu_bytes(unsigned code) { return 128U << code; }

struct GidEntry {
  unsigned index = 0;
  Gid gid{};
  ibv_gid_type type = IBV_GID_TYPE_IB;
  std::string interface {};
};

// What an adapter says about one of its ports.
struct PortFacts {
  std::string device;
  int device_index = 0;
  unsigned number = 1;
  std::string defect{};  // why the adapter is of no use, if so
  bool near = true;      // to a CPU that this process may run on
  ibv_port_attr attributes{};
  std::vector<GidEntry> gids{};  // the valid entries alone
  std::vector<std::uint16_t> pkeys{};
};

// The settings and gaspi_config_t's device fields.
struct Wishes {
  std::vector<std::string> devices;
  int device_index = -1;
  std::optional<unsigned> port;
  std::optional<unsigned> gid_index;
  std::optional<unsigned> pkey;
  std::string interface;
  unsigned mtu = 0;  // in bytes; 0: the port's
  std::uint8_t service_level = 0;
  std::uint8_t traffic_class = 0;
  std::chrono::seconds patience{10};  // with a silent peer
  bool require_active = true;
  bool require_ethernet = false;
};

Wishes read_wishes(const Services& services);

// A port, set up as wished.
struct Port {
  std::string device;
  std::uint8_t number = 1;
  bool active = true;
  bool ethernet = false;
  bool needs_gid = false;  // even towards its own subnet
  std::uint16_t lid = 0;
  std::uint16_t pkey_index = 0;
  ibv_mtu mtu = IBV_MTU_256;
  std::uint32_t max_transfer = 0;
  GidEntry gid{};

  std::string name() const;
  std::string describe() const;
};

// Throws Error with the cause and the cure if the port cannot be used.
Port set_up_port(const PortFacts& facts, const Wishes& wishes);

// The equally good ports over which a host's ranks spread. Throws Error if there is none.
std::vector<Port> best_ports(std::span<const PortFacts> ports, const Wishes& wishes);

}  // namespace gasket::rc
