// Chooses a port, and the entries of its tables. These are pure functions of what was queried, so
// hardware that is not at hand can be tested as data.
#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "transports/rc/gid.h"
#include "transports/rc/wishes.h"

namespace gasket::rc {

constexpr unsigned mtu_bytes(unsigned code) { return 128U << code; }

constexpr unsigned partition_of(unsigned pkey) { return pkey & 0x7fff; }
constexpr bool is_full_member(unsigned pkey) { return (pkey & 0x8000) != 0; }

struct GidEntry {
  unsigned index = 0;
  Gid gid{};
  ibv_gid_type type = IBV_GID_TYPE_IB;
  std::string interface{};  // empty if it is in another network namespace

  bool operator==(const GidEntry&) const = default;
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

// A port, set up as wished.
struct Port {
  std::string device;
  std::uint8_t number = 1;
  bool active = true;
  bool ethernet = false;
  bool needs_gid = false;  // even towards its own subnet
  std::uint16_t lid = 0;
  std::uint16_t pkey_index = 0;
  std::uint16_t pkey = 0;  // 0 if the port tells none
  std::uint8_t service_level = 0;
  ibv_mtu mtu = IBV_MTU_256;
  std::uint32_t max_transfer = 0;
  GidEntry gid{};
  std::string caveat{};  // a wish that it cannot meet to the letter

  std::string name() const;
  std::string describe() const;
};

// Throws Error with the cause and the cure if the port cannot be used.
Port set_up_port(const PortFacts& facts, const Wishes& wishes);

// The same once more, for a port that was `before` and has changed.
Port renew_port(const PortFacts& facts, Wishes wishes, const Port& before);

// The equally good ports over which a host's ranks spread. Throws Error if there is none.
std::vector<Port> best_ports(std::span<const PortFacts> ports, const Wishes& wishes);

}  // namespace gasket::rc
