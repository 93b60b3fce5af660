// How a rank gets hold of a peer's segment, at its first use of it.
#pragma once

#include <memory>

#include "runtime/memory/segment.h"

namespace gasket {

struct Attachment {
  // Null unless they are mapped here.
  std::byte* data = nullptr;
  Notification* notifications = nullptr;

  SegmentDescriptor descriptor{};

  // Null where the transport cannot reach it.
  const RemoteMemory* memory = nullptr;   // through the route to its owner
  const RemoteMemory* network = nullptr;  // through the network, for the device's atomics

  std::vector<std::unique_ptr<RemoteMemory>> parts;
};

struct AttachRequest {
  SegmentName name;
  std::uint16_t wants_local;
  std::uint16_t wants_network;
};

// Each registration is a message of its own, since a message carries one file. A key follows.
struct AttachReply {
  enum class Part : std::uint16_t {
    gone,           // the segment has been deleted
    whole,          // data and notifications, for the local transport
    notifications,  // likewise, of a bound segment
    bound_data,     // likewise
    network_data,
    by_message,  // the network transport has declined to register it
  };

  SegmentName name;
  std::uint64_t notification_offset;
  Part part;
  std::uint16_t is_last;
  std::uint32_t unused;
};

}  // namespace gasket
