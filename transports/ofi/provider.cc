#include "transports/ofi/provider.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/network_interfaces.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::ofi {
namespace {

// Fastest first. `net` became `tcp` in libfabric 1.18. The others serve only when they are named.
constexpr std::string_view kPreferred[] = {"cxi", "efa", "opx",         "psm2",   "verbs;ofi_rxm",
                                           "net", "tcp", "tcp;ofi_rxm", "sockets"};

// A message may follow a write if the provider orders them, or once it has confirmed the write.
struct Guarantee {
  std::uint64_t order = 0;
  std::uint64_t completion = 0;
};
constexpr Guarantee kOrdered{.order = FI_ORDER_RMA_WAW | FI_ORDER_RMA_RAW | FI_ORDER_SAW};
constexpr Guarantee kConfirmed{.completion = FI_DELIVERY_COMPLETE};

std::string_view name_of(const fi_info& info) { return info.fabric_attr->prov_name; }

// An empty `name` matches every provider.
Info find_providers(const std::string& name, Guarantee wanted, const char* address = nullptr) {
  const Info hints = copy_of(nullptr);
  // No FI_ATOMIC: RxM drops the order of writes for it, and `net` offers it but has none.
  hints->caps = FI_MSG | FI_RMA;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS | wanted.order;
  hints->tx_attr->op_flags = wanted.completion;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
  if (!name.empty()) hints->fabric_attr->prov_name = ::strdup(name.c_str());

  fi_info* list = nullptr;
  const int result = library().getinfo(kApiVersion, address, nullptr,
                                       address != nullptr ? FI_SOURCE : 0, hints.get(), &list);
  if (result != -FI_ENODATA) require(result, "list its providers");
  return Info(list);
}

// The entries of exactly this provider, with ordered transfers if it has them.
std::vector<Info> entries_of(const std::string& name, const char* address = nullptr) {
  std::vector<Info> entries;
  for (const Guarantee wanted : {kOrdered, kConfirmed}) {
    const Info list = find_providers(name, wanted, address);
    for (const fi_info* entry = list.get(); entry != nullptr; entry = entry->next) {
      if (name_of(*entry) != name || !is_servable(*entry)) continue;
      // Only writes ask for confirmation, each by its own flags.
      entries.emplace_back(copy_of(entry))->tx_attr->op_flags &= ~FI_DELIVERY_COMPLETE;
    }
    if (!entries.empty()) break;
  }
  return entries;
}

std::vector<std::string> names_matching(const std::string& wanted) {
  std::vector<std::string> names;
  const Info list = find_providers(wanted, {});
  for (const fi_info* entry = list.get(); entry != nullptr; entry = entry->next) {
    if (!is_servable(*entry)) continue;
    if (!std::ranges::contains(names, name_of(*entry))) names.emplace_back(name_of(*entry));
  }
  return names;
}

// libfabric applies FI_PROVIDER by itself, but that may leave several.
std::string choose_name(const std::string& setting) {
  const std::string filter = variable("FI_PROVIDER");
  std::string wanted = lower_case(setting.empty() ? filter : setting);
  std::vector<std::string> names = names_matching(lower_case(setting));
  if (names.empty() && wanted == "net") names = names_matching("tcp");

  if (std::ranges::contains(names, wanted)) return wanted;
  for (const std::string_view name : kPreferred) {
    if (std::ranges::contains(names, name)) return std::string(name);
  }
  if (!wanted.empty() && !names.empty()) return names.front();

  const std::vector<std::string> choices = usable_providers();
  throw Error(Status::bad_environment,
              text("libfabric has no usable provider{}{}; the choices are {}",
                   setting.empty() ? "" : " for GASPI_OFI_PROVIDER=" + setting,
                   filter.empty() ? "" : " under FI_PROVIDER=" + filter,
                   choices.empty() ? "those of fi_info -l" : join(choices, ", ")));
}

std::optional<IpAddress> address_of(const fi_info& info) {
  const bool is_socket_address = info.addr_format == FI_SOCKADDR ||
                                 info.addr_format == FI_SOCKADDR_IN ||
                                 info.addr_format == FI_SOCKADDR_IN6;
  return IpAddress::of(is_socket_address ? static_cast<const sockaddr*>(info.src_addr) : nullptr);
}

}  // namespace

Provider::Provider(const Services& services) {
  const std::string name = choose_name(services.text_setting("GASPI_OFI_PROVIDER"));
  std::vector<Info> entries = entries_of(name);
  if (entries.empty()) {
    throw Error(Status::bad_environment,
                text("provider {} can neither order writes nor confirm them", name));
  }

  auto chosen = entries.begin();
  if (const InterfaceFilter filter(services.text_setting("GASPI_INTERFACE")); !filter.empty()) {
    // The interface need not be the fabric's: it may be meant for the control channel alone.
    const std::vector<IpAddress> addresses = filter.addresses();
    const auto on_interface = std::ranges::find_if(entries, [&](const Info& entry) {
      return std::ranges::contains(addresses, address_of(*entry));
    });
    if (on_interface != entries.end()) chosen = on_interface;
  }
  info_ = std::move(*chosen);
  // So that the one domain takes endpoints of both IP versions, as that of `sockets` does anyway.
  if (Traits(*info_).over_ip && name != "sockets") info_->addr_format = FI_SOCKADDR;
}

Info Provider::info_at(const std::string& address) const {
  std::vector<Info> entries = entries_of(name(), address.c_str());
  if (entries.empty()) {
    throw Error(Status::device_failed,
                text("provider {} cannot use the address {}; name another interface in "
                     "GASPI_INTERFACE",
                     name(), address));
  }
  return std::move(entries.front());
}

std::string Provider::describe() const {
  const std::uint32_t version = library().version();
  const std::string device = Traits(*info_).over_ip ? "" : text(" on {}", info_->domain_attr->name);
  return text("libfabric {}.{}, provider {}{}", FI_MAJOR(version), FI_MINOR(version), name(),
              device);
}

std::vector<std::string> usable_providers() { return names_matching(""); }

}  // namespace gasket::ofi
