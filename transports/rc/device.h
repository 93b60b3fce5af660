#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/mapping.h"
#include "transports/rc/handles.h"
#include "transports/rc/path.h"
#include "transports/rc/ports.h"

namespace gasket::rc {

// One port of an open adapter, and the maker of its objects. Failures throw Error.
class Device {
 public:
  Device(Port port, Wishes wishes);

  const Wishes& wishes() const { return wishes_; }
  const ibv_device_attr& limits() const { return limits_; }
  bool has_atomics() const { return limits_.atomic_cap != IBV_ATOMIC_NONE; }
  std::size_t max_transfer() const { return max_transfer_; }
  const std::string& name() const { return name_; }

  ibv_context& adapter() const { return *adapter_; }
  ibv_pd& domain() const { return *domain_; }
  ibv_comp_channel& channel() const { return *channel_; }

  // The port as it is now; it is queried anew after `port_changed`. One thread at a time.
  const Port& port();
  void port_changed() { port_is_stale_ = true; }
  unsigned port_number() const { return port_.number; }

  // The next asynchronous event, already acknowledged. One thread at a time.
  std::optional<ibv_async_event> take_event();

  // What a peer may access too, or only this adapter.
  enum class Access { local, remote };
  Owned<ibv_mr> register_range(std::byte* base, std::size_t size, Access access) const;

  // Memory whose content means nothing.
  const ibv_mr& scratch() const { return *scratch_region_; }

  // For an object that pins about `bytes` and could not be made. Reads errno.
  [[noreturn]] void fail_to(std::string_view action, std::size_t bytes) const;

 private:
  Port port_;
  bool port_is_stale_ = false;
  const Wishes wishes_;
  const std::string name_;
  const std::size_t max_transfer_;
  Owned<ibv_context> adapter_;
  ibv_device_attr limits_;
  Owned<ibv_pd> domain_;
  Owned<ibv_comp_channel> channel_;
  Mapping scratch_;
  Owned<ibv_mr> scratch_region_;
};

// A completion queue that can announce its next entry on the device's channel.
class CompletionQueue {
 public:
  enum class Announce { everything, solicited };  // a failure counts as solicited

  CompletionQueue(const Device& device, int entries, Announce announce);
  CompletionQueue(const CompletionQueue&) = delete;
  CompletionQueue& operator=(const CompletionQueue&) = delete;

  ibv_cq* get() const { return queue_.get(); }

  // A queue that fails to be polled raises an asynchronous event too, and that is what is reported.
  std::span<ibv_wc> poll(std::span<ibv_wc> room) const {
    const int count = ::ibv_poll_cq(queue_.get(), int(room.size()), room.data());
    return room.first(count > 0 ? count : 0);
  }

  // These two are for one thread at a time. `arm` is false if the queue must be polled instead.
  bool arm();
  static void take_announcements(ibv_comp_channel& channel);

 private:
  Owned<ibv_cq> queue_;
  Announce announce_;
  bool armed_ = false;
};

}  // namespace gasket::rc
