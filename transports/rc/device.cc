#include "transports/rc/device.h"

#include <sys/resource.h>

#include <cstring>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "transports/rc/events.h"
#include "transports/rc/survey.h"

namespace gasket::rc {
namespace {

constexpr std::size_t kCompletionBytes = 64;

rlimit locked_memory_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &limit);
  return limit;
}

Owned<ibv_context> prepare_and_open(const std::string& name) {
  rlimit limit = locked_memory_limit();
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_MEMLOCK, &limit);

  // This splits mappings at each registration, so it is left out where the kernel copies pinned
  // pages on fork. It fails if the program has registered memory already; then the choice was its.
  if (::ibv_is_fork_initialized() == IBV_FORK_DISABLED) ::ibv_fork_init();
  return open_adapter(name);
}

}  // namespace

Device::Device(Port port, Wishes wishes)
    : port_(std::move(port)),
      wishes_(std::move(wishes)),
      name_(port_.describe()),
      max_transfer_(port_.max_transfer),
      adapter_(prepare_and_open(port_.device)),
      limits_(query_adapter(*adapter_)),
      scratch_(Mapping::anonymous(page_size())) {
  domain_.reset(::ibv_alloc_pd(adapter_.get()));
  if (!domain_) fail_to("make a protection domain", 0);
  channel_.reset(::ibv_create_comp_channel(adapter_.get()));
  if (!channel_) fail_to("make a completion channel", 0);
  make_nonblocking(channel_->fd);
  make_nonblocking(adapter_->async_fd);
  scratch_region_ = register_range(scratch_.data(), scratch_.size(), Access::remote);
}

const Port& Device::port() {
  if (port_is_stale_) {
    port_ = renew_port(query_port(*adapter_, port_.number), wishes_, port_);
    port_is_stale_ = false;
  }
  return port_;
}

std::optional<ibv_async_event> Device::take_event() {
  ibv_async_event event{};
  if (::ibv_get_async_event(adapter_.get(), &event) == 0) {
    ::ibv_ack_async_event(&event);
    return event;
  }
  if (errno == EIO) {  // the adapter has been removed
    silence(adapter_->async_fd);
    silence(channel_->fd);
  }
  return std::nullopt;
}

// Without IBV_ACCESS_RELAXED_ORDERING, which would let a write overtake an earlier one.
Owned<ibv_mr> Device::register_range(std::byte* base, std::size_t size, Access access) const {
  unsigned rights = IBV_ACCESS_LOCAL_WRITE;
  if (access == Access::remote) {
    rights |= IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;
    if (has_atomics()) rights |= IBV_ACCESS_REMOTE_ATOMIC;
  }
  Owned<ibv_mr> region(::ibv_reg_mr(domain_.get(), base, size, rights));
  if (!region) fail_to("register memory", size);
  return region;
}

void Device::fail_to(std::string_view action, std::size_t bytes) const {
  const int code = errno;
  const std::string failure = text("{}: cannot {}", name_, action);
  const rlim_t limit = locked_memory_limit().rlim_cur;
  if ((code == ENOMEM || code == EPERM) && limit != RLIM_INFINITY && bytes != 0) {
    throw Error(Status::out_of_memory,
                text("{}: it needs {} KiB more of locked memory, and the limit is {} KiB in all; "
                     "raise it with ulimit -l unlimited or memlock in limits.conf",
                     failure, (bytes + 1023) / 1024, limit / 1024));
  }
  if (code == ENOMEM || code == EMFILE || code == ENFILE) throw_system_error(failure, code);
  throw Error(Status::device_failed, text("{}: {}", failure, std::strerror(code)));
}

CompletionQueue::CompletionQueue(const Device& device, int entries, Announce announce)
    : queue_(::ibv_create_cq(&device.adapter(), entries, this, &device.channel(), 0)),
      announce_(announce) {
  if (!queue_) device.fail_to("make a completion queue", entries * kCompletionBytes);
  arm();
}

bool CompletionQueue::arm() {
  if (!armed_) armed_ = ::ibv_req_notify_cq(get(), announce_ == Announce::solicited) == 0;
  return armed_;
}

void CompletionQueue::take_announcements(ibv_comp_channel& channel) {
  ibv_cq* queue = nullptr;
  void* owner = nullptr;
  while (::ibv_get_cq_event(&channel, &queue, &owner) == 0) {
    ::ibv_ack_cq_events(queue, 1);
    static_cast<CompletionQueue*>(owner)->armed_ = false;
  }
}

}  // namespace gasket::rc
