#pragma once

#include "runtime/plugin/transport.h"
#include "transports/rc/device.h"

namespace gasket::rc {

struct LocalRegion final : LocalMemory {
  LocalRegion(const Device& device, const MemoryRange& range)
      : region(device.register_range(range.base, range.size, Device::Access::remote)),
        local_key(region->lkey) {
    key = ByteWriter().put(address_of(*region)).take();
  }

  static RemoteAddress address_of(const ibv_mr& region) {
    return {reinterpret_cast<std::uintptr_t>(region.addr), region.rkey};
  }

  const Owned<ibv_mr> region;
  const std::uint32_t local_key;
};

struct RemoteRegion final : RemoteMemory {
  explicit RemoteRegion(ByteView key) : start(ByteReader(key).get<RemoteAddress>()) {}

  const RemoteAddress start;
};

}  // namespace gasket::rc
