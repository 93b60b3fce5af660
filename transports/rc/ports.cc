#include "transports/rc/ports.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace gasket::rc {
namespace {

constexpr std::uint8_t kEthernetPriorities = 8;

// Every adapter that states a larger limit takes this much, so the two ends need not compare.
constexpr std::uint32_t kLargestTransfer = 1U << 30;

[[noreturn]] void refuse(const std::string& reason) { throw Error(Status::device_failed, reason); }

// The lowest is the likeliest to reach other hosts.
auto gid_order(const GidEntry& entry) {
  const bool roce = entry.type != IBV_GID_TYPE_IB;
  return std::tuple(roce && is_link_local(entry.gid), entry.type == IBV_GID_TYPE_ROCE_V1,
                    roce && !is_ipv4(entry.gid));
}

GidEntry choose_gid(const PortFacts& facts, const Wishes& wishes, const Port& port) {
  if (wishes.gid_index) {
    std::vector<std::string> valid;
    for (const GidEntry& entry : facts.gids) {
      if (entry.index == *wishes.gid_index) return entry;
      valid.push_back(text("{} ({})", entry.index, gid_text(entry.gid)));
    }
    refuse(text("{} has no GID at index {}; unset GASPI_IB_GID_INDEX or choose from: {}",
                port.name(), *wishes.gid_index, join(valid, ", ")));
  }
  if (facts.gids.empty()) {
    refuse(text("{} has no GID; give its network interface an address", port.name()));
  }
  const auto elsewhere = [&](const GidEntry& entry) {
    return port.ethernet && !wishes.interfaces.empty() &&
           (entry.interface.empty() || !wishes.interfaces.matches(entry.interface, {entry.gid}));
  };
  const GidEntry& best = *std::ranges::min_element(facts.gids, {}, [&](const GidEntry& entry) {
    return std::tuple(elsewhere(entry), port.ethernet && entry.interface.empty(), gid_order(entry),
                      !port.ethernet && floating_lid(entry.gid) == 0);
  });
  if (elsewhere(best) && wishes.devices.empty()) {
    refuse(text("{} is on {}, not on {}; change GASPI_INTERFACE or set GASPI_IB_DEVICE",
                port.name(), best.interface, wishes.interfaces.setting()));
  }
  return best;
}

// Two limited members of a partition cannot talk to each other, so a full one comes first.
std::uint16_t choose_pkey(const PortFacts& facts, const Wishes& wishes, const Port& port) {
  std::optional<std::uint16_t> limited;
  std::vector<std::string> others;
  for (std::size_t index = 0; index < facts.pkeys.size(); ++index) {
    const unsigned partition = partition_of(facts.pkeys[index]);
    if (partition == 0) continue;
    if (wishes.pkey && partition != partition_of(*wishes.pkey)) {
      others.push_back(text("{:#06x}", facts.pkeys[index]));
    } else if (is_full_member(facts.pkeys[index])) {
      return index;
    } else if (!limited) {
      limited = index;
    }
  }
  if (!limited && wishes.pkey) {
    refuse(text("{} is not in partition {:#06x}; unset GASPI_IB_PKEY or choose from: {}",
                port.name(), *wishes.pkey, join(others, ", ")));
  }
  return limited.value_or(0);
}

ibv_mtu choose_mtu(const PortFacts& facts, const Wishes& wishes) {
  if (wishes.mtu == 0) return facts.attributes.active_mtu;
  for (unsigned code = IBV_MTU_256; code <= IBV_MTU_4096; ++code) {
    if (mtu_bytes(code) == wishes.mtu) return std::min(ibv_mtu(code), facts.attributes.active_mtu);
  }
  refuse(text("{} is no MTU; choose from: 256, 512, 1024, 2048, 4096", wishes.mtu));
}

// Each of the port's two fields has one bit set; see ibv_query_port(3).
unsigned gigabits(const ibv_port_attr& attributes) {
  constexpr std::array<unsigned, 8> kLanes = {1, 4, 8, 12, 2, 1, 1, 1};
  constexpr std::array<unsigned, 8> kLaneSpeeds = {2, 4, 8, 10, 14, 25, 50, 100};
  return kLanes.at(__builtin_ctz(attributes.active_width | 0x80)) *
         kLaneSpeeds.at(__builtin_ctz(attributes.active_speed | 0x80));
}

bool is_wished(const PortFacts& facts, const Wishes& wishes) {
  if (wishes.port && facts.number != *wishes.port) return false;
  if (!wishes.devices.empty()) return std::ranges::contains(wishes.devices, facts.device);
  return wishes.device_index < 0 || facts.device_index == wishes.device_index;
}

[[noreturn]] void refuse_wished_ports(std::span<const PortFacts> ports, const Wishes& wishes) {
  std::vector<std::string> asked;
  if (!wishes.devices.empty()) {
    asked.push_back("GASPI_IB_DEVICE=" + join(wishes.devices, ","));
  } else if (wishes.device_index >= 0) {
    asked.push_back(text("netdev_id {}", wishes.device_index));
  }
  if (wishes.port) asked.push_back(text("GASPI_IB_PORT={}", *wishes.port));
  std::vector<std::string> present;
  for (const PortFacts& facts : ports) {
    present.push_back(text("{} port {}", facts.device, facts.number));
  }
  refuse(
      text("no RDMA port matches {}; choose from: {}", join(asked, " and "), join(present, ", ")));
}

}  // namespace

std::string Port::name() const { return text("{} port {}", device, number); }

std::string Port::describe() const {
  const std::string address =
      needs_gid ? text("GID {} {}", gid.index, gid_text(gid.gid)) : text("LID {}", lid);
  return text("{} ({}, {}, MTU {})", name(), ethernet ? "Ethernet" : "InfiniBand", address,
              mtu_bytes(mtu));
}

Port set_up_port(const PortFacts& facts, const Wishes& wishes) {
  if (!facts.defect.empty()) refuse(text("{} {}", facts.device, facts.defect));
  const ibv_port_attr& attributes = facts.attributes;
  Port port{.device = facts.device, .number = std::uint8_t(facts.number)};
  port.active = attributes.state == IBV_PORT_ACTIVE;
  port.ethernet = attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
  if (wishes.require_ethernet && !port.ethernet) {
    refuse(text("{} is InfiniBand, not Ethernet; use the verbs transport", port.name()));
  }
  if (!port.active && wishes.require_active) {
    if (!port.ethernet && attributes.state != IBV_PORT_DOWN) {
      refuse(text("{} has a link but is not active; start a subnet manager", port.name()));
    }
    refuse(text("{} is down; check its cable{}", port.name(),
                port.ethernet ? " and bring its network interface up" : ""));
  }
  // The traffic class is a field of the global header.
  port.needs_gid = port.ethernet || wishes.gid_index || wishes.traffic_class != 0 ||
                   (attributes.flags & IBV_QPF_GRH_REQUIRED) != 0;
  port.lid = attributes.lid;
  port.pkey_index = choose_pkey(facts, wishes, port);
  if (!facts.pkeys.empty()) port.pkey = facts.pkeys[port.pkey_index];
  port.service_level = wishes.service_level;
  if (port.ethernet && wishes.service_level >= kEthernetPriorities) {
    port.service_level %= kEthernetPriorities;
    port.caveat = text("{}: Ethernet has {} priorities, so service level {} counts as {}",
                       port.name(), kEthernetPriorities, wishes.service_level, port.service_level);
  }
  port.mtu = choose_mtu(facts, wishes);
  port.max_transfer = std::min(attributes.max_msg_sz, kLargestTransfer);
  port.gid = choose_gid(facts, wishes, port);
  return port;
}

// An address that comes back gets another index, while anything still refers to its old one.
Port renew_port(const PortFacts& facts, Wishes wishes, const Port& before) {
  wishes.require_active = true;
  for (GidEntry entry : facts.gids) {
    const unsigned index = std::exchange(entry.index, before.gid.index);
    if (wishes.gid_index && entry == before.gid) wishes.gid_index = index;
  }
  return set_up_port(facts, wishes);
}

std::vector<Port> best_ports(std::span<const PortFacts> ports, const Wishes& wishes) {
  if (ports.empty()) {
    refuse("this host has no RDMA device; load the adapter's driver and install ibverbs-providers");
  }
  struct Choice {
    Port port;
    const PortFacts* facts;
  };
  std::vector<Choice> usable;
  std::vector<std::string> refusals;
  for (const PortFacts& facts : ports) {
    if (!is_wished(facts, wishes)) continue;
    try {
      usable.push_back({set_up_port(facts, wishes), &facts});
    } catch (const Error& error) {
      refusals.emplace_back(error.what());
    }
  }
  if (usable.empty() && refusals.empty()) refuse_wished_ports(ports, wishes);
  if (usable.empty()) refuse(join(refusals, ". "));

  // Ports that differ in any of these are likely to be on networks that do not reach each other,
  // so every rank must settle on one network before it looks at distance.
  const auto network = [](const Choice& choice) {
    return std::tuple(!choice.port.active, choice.port.ethernet, gid_order(choice.port.gid),
                      -int(gigabits(choice.facts->attributes)));
  };
  const Choice first = std::ranges::min(usable, {}, network);
  std::erase_if(usable, [&](const Choice& choice) {
    return network(choice) != network(first) ||
           (!first.port.ethernet && !same_subnet(choice.port.gid.gid, first.port.gid.gid));
  });

  const bool any_near =
      std::ranges::any_of(usable, [](const Choice& choice) { return choice.facts->near; });
  std::vector<Port> best;
  for (const Choice& choice : usable) {
    if (choice.facts->near || !any_near) best.push_back(choice.port);
  }
  return best;
}

}  // namespace gasket::rc
