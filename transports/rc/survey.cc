#include "transports/rc/survey.h"

#include <net/if.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::rc {
namespace {

constexpr int kLastResort = 10;
constexpr int kAddressableGids = 256;  // an address vector has a byte for the index

class AdapterList {
 public:
  AdapterList() : list_(::ibv_get_device_list(&count_)) {
    if (!list_ && errno != ENOSYS) throw_system_error("cannot list the RDMA devices");
  }

  // Empty also where the kernel has no RDMA support at all.
  std::span<ibv_device*> adapters() const { return {list_.get(), list_ ? std::size_t(count_) : 0}; }

 private:
  int count_ = 0;
  Owned<ibv_device*> list_;
};

// sysfs lists no CPUs beside a virtual adapter.
bool is_near(const ibv_device& adapter) {
  cpu_set_t beside = cpus_listed_in(text("{}/device/local_cpulist", adapter.ibdev_path));
  if (CPU_COUNT(&beside) == 0) return true;
  const cpu_set_t allowed = allowed_cpus();
  CPU_AND(&beside, &beside, &allowed);
  return CPU_COUNT(&beside) != 0;
}

Owned<ibv_context> open_listed(ibv_device& adapter) {
  Owned<ibv_context> context(::ibv_open_device(&adapter));
  if (!context) {
    throw Error(Status::device_failed,
                text("cannot be opened: {}; check the access to /dev/infiniband/{}",
                     std::strerror(errno), adapter.dev_name));
  }
  return context;
}

void check_query(int code, const char* what) {
  if (code == 0) return;
  throw Error(Status::device_failed, text("does not tell its {}: {}", what, std::strerror(code)));
}

std::vector<GidEntry> query_gids(ibv_context& adapter, unsigned port, int table_length) {
  std::vector<GidEntry> gids;
  for (int index = 0; index < std::min(table_length, kAddressableGids); ++index) {
    ibv_gid_entry entry{};
    if (::ibv_query_gid_ex(&adapter, port, index, &entry, 0) != 0) continue;  // a gap
    std::array<char, IF_NAMESIZE> interface{};
    if (entry.ndev_ifindex != 0) ::if_indextoname(entry.ndev_ifindex, interface.data());
    gids.push_back({entry.gid_index, std::to_array(entry.gid.raw), ibv_gid_type(entry.gid_type),
                    interface.data()});
  }
  return gids;
}

std::vector<PortFacts> query_ports(ibv_device& adapter) {
  try {
    const Owned<ibv_context> context = open_listed(adapter);
    const ibv_device_attr limits = query_adapter(*context);
    if (adapter.transport_type != IBV_TRANSPORT_IB || limits.max_srq == 0) {
      throw Error(Status::device_failed,
                  "lacks InfiniBand's reliable connections or shared receive queues; use ofi");
    }
    std::vector<PortFacts> ports;
    for (unsigned number = 1; number <= limits.phys_port_cnt; ++number) {
      ports.push_back(query_port(*context, number));
    }
    return ports;
  } catch (const Error& error) {
    return {PortFacts{.device = adapter.name, .defect = error.what()}};
  }
}

}  // namespace

Owned<ibv_context> open_adapter(const std::string& name) {
  const AdapterList list;
  for (ibv_device* adapter : list.adapters()) {
    if (adapter->name != name) continue;
    try {
      return open_listed(*adapter);
    } catch (const Error& error) {
      throw Error(error.status(), text("{} {}", name, error.what()));
    }
  }
  throw Error(Status::device_failed, name + " is gone; check the kernel's log");
}

ibv_device_attr query_adapter(ibv_context& adapter) {
  ibv_device_attr limits{};
  check_query(::ibv_query_device(&adapter, &limits), "limits");
  return limits;
}

PortFacts query_port(ibv_context& adapter, unsigned number) {
  PortFacts facts{.device = adapter.device->name, .number = number};
  facts.near = is_near(*adapter.device);
  check_query(::ibv_query_port(&adapter, number, &facts.attributes), "port's state");
  facts.gids = query_gids(adapter, number, facts.attributes.gid_tbl_len);
  for (int index = 0; index < facts.attributes.pkey_tbl_len; ++index) {
    __be16 pkey = 0;
    ::ibv_query_pkey(&adapter, number, index, &pkey);  // one that cannot be read stays invalid
    facts.pkeys.push_back(be16toh(pkey));
  }
  return facts;
}

std::vector<Port> find_ports(const Wishes& wishes) {
  const AdapterList list;
  std::vector<PortFacts> ports;
  int index = 0;
  for (ibv_device* adapter : list.adapters()) {
    for (PortFacts& facts : query_ports(*adapter)) {
      facts.device_index = index;
      ports.push_back(std::move(facts));
    }
    ++index;
  }
  return best_ports(ports, wishes);
}

Offer offer_ports(const std::vector<Port>& ports, int priority) {
  std::vector<std::string> descriptions;
  descriptions.reserve(ports.size());
  for (const Port& port : ports) descriptions.push_back(port.describe());
  return {ports.front().active ? priority : kLastResort, join(descriptions, ", ")};
}

}  // namespace gasket::rc
