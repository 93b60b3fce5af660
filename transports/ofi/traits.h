#pragma once

#include <rdma/fabric.h>

#include "runtime/plugin/transport.h"

namespace gasket::ofi {

// The most pieces of memory in one transfer.
inline constexpr std::size_t kMostParts = 4;

// What follows from a provider's attributes.
struct Traits {
  explicit Traits(const fi_info& info);

  Capabilities capabilities;
  std::size_t buffer_size;  // of the longest message with its header
  std::size_t most_parts;

  // Software over the kernel's sockets, whose endpoints can be bound to any local address.
  bool over_ip;

  // The target's CPU moves the data, and a lost connection is replaced without a word.
  bool over_tcp;

  // A write that TCP loses must not go unnoticed. Either it carries a stamp, by which the target
  // counts it, or it completes only once it has landed. The second also serves where there is no
  // order.
  bool stamps_writes;
  bool confirms_writes;

  // The flag that says when a write completes. On an adapter it waits for the acknowledgement.
  std::uint64_t write_completion;

  // FI_ORDER_SAS orders only the matching of messages. A long one, which an adapter moves in
  // several packets or by rendezvous, may still complete after a later short one.
  bool reorders_messages;
};

// Whether the transport can keep to the manual's rules for this provider.
bool is_servable(const fi_info& info);

}  // namespace gasket::ofi
