#include "runtime/memory/segment.h"

#include <sys/mman.h>

#include "runtime/base/text.h"
#include "runtime/config/log.h"
#include "runtime/machine/resources.h"

namespace gasket {
namespace {

using Kind = Segment::Shape::Kind;

// Allocating never fails for lack of memory: touching it wakes the OOM killer. So ask first.
void require_headroom(std::size_t needed, std::size_t segment_size) {
  constexpr std::size_t kNotWorthAsking = std::size_t(1) << 20;
  if (needed <= kNotWorthAsking) return;
  if (const std::uint64_t headroom = memory_headroom(); needed > headroom) {
    throw Error(Status::out_of_memory,
                text("a segment of {} bytes does not fit: {} bytes of memory are free",
                     segment_size, headroom));
  }
}

// Shared memory gets huge pages only by merging small ones, from Linux 6.1 on. That is many times
// faster than faulting them all in, here and again in each peer.
void try_huge_pages(std::byte* data, std::size_t size) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE
  const std::size_t whole = size / kHugePageSize * kHugePageSize;
  for (std::size_t at = 0; at < whole; at += kHugePageSize) data[at] = {};
  ::madvise(data, whole, kCollapse);
}

// In steps, because the host's other ranks are taking memory at the same time.
void populate(std::byte* data, std::size_t size) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack
  constexpr std::size_t kStep = std::size_t(64) << 20;
  const std::size_t page = page_size();
  for (std::size_t done = 0; done < size; done += kStep) {
    if (done != 0) require_headroom(size - done, size);
    const std::size_t step = std::min(kStep, size - done);
    try_huge_pages(data + done, step);
    if (::madvise(data + done, step, kPopulateWrite) == 0) continue;
    if (errno != EINVAL) throw_system_error("cannot populate a segment", ENOMEM);
    for (std::size_t at = 0; at < step; at += page) data[done + at] = {};  // before Linux 5.14
  }
}

void require_mapped(void* address, std::size_t size) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::size_t lead = first % page_size();
  if (!fits(first, size, INTPTR_MAX) ||
      ::msync(static_cast<std::byte*>(address) - lead, lead + size, MS_ASYNC) != 0) {
    throw Error(Status::bad_segment_size,
                text("cannot bind {} bytes at {}: not all of them are mapped", size, address));
  }
}

}  // namespace

Segment::Segment(SegmentName name, const Shape& shape, std::uint32_t notification_count,
                 const Routes& routes)
    : name_(name),
      size_(shape.size),
      notification_count_(notification_count),
      network_transport_(routes.network().transport) {
  const bool window = shape.kind == Kind::window;
  if (shape.kind == Kind::bound) require_mapped(shape.address, size_);
  if (window) notification_count_ = size_ / sizeof(Notification);

  Transport* local = routes.local().transport;
  allocate(shape, local != nullptr);
  if (local != nullptr) {
    shared_ = local->register_memory({memory_.data(), memory_.size(), file_.get(), 0});
    if (is_bound())
      bound_ = local->register_memory({.base = data_, .size = size_, .is_bound = true});
  }
  const Route& network = routes.network();
  if (network.transport != nullptr && (!window || network.capabilities.max_inline_write != 0)) {
    network_ = network.transport->register_memory(
        {.base = data_, .size = window ? kWindowHead : size_, .is_bound = is_bound()});
  }
}

void Segment::allocate(const Shape& shape, bool has_neighbours) {
  const bool has_own_data = shape.kind == Kind::untouched || shape.kind == Kind::populated;
  if (has_own_data) require_headroom(size_, size_);
  const std::size_t data_length = has_own_data ? guard_offset(size_) + page_size() : 0;
  const std::size_t notification_length =
      round_up(notification_count_ * sizeof(Notification) + 1, page_size());

  const bool is_private =
      has_own_data && has_neighbours && data_length + notification_length > file_size_limit();
  const std::size_t offset = is_private ? 0 : data_length;
  if (has_neighbours) file_ = create_memory_file("gasket-segment", offset + notification_length);
  memory_ = Mapping::guarded(file_.get(), offset + notification_length);
  notifications_ = reinterpret_cast<Notification*>(memory_.data() + offset);
  data_ = shape.kind == Kind::bound ? static_cast<std::byte*>(shape.address) : memory_.data();
  if (shape.kind == Kind::window) ::madvise(memory_.data(), memory_.size(), MADV_NOHUGEPAGE);
  if (!has_own_data) return;

  if (is_private) {
    log::warning(
        "segment {} is larger than ulimit -f allows, so the host's other ranks reach it more "
        "slowly, as they do bound memory",
        name_.id);
    private_data_ = Mapping::guarded(-1, data_length);
    data_ = private_data_.data();
  }
  make_guard_page(data_ + guard_offset(size_));
  ::madvise(data_, guard_offset(size_), MADV_HUGEPAGE);
  if (shape.kind == Kind::populated) populate(data_, size_);
}

SegmentDescriptor Segment::descriptor() const {
  return {name_, size_, reinterpret_cast<std::uintptr_t>(data_) % 8};
}

std::size_t Segment::notification_offset() const {
  return std::size_t(reinterpret_cast<std::byte*>(notifications_) - memory_.data());
}

void Segment::withdraw() {
  network_.reset();
  bound_.reset();
  shared_.reset();
}

void Segment::discard_pages() {
  // A partner may have yet to read the last collective's result from a window.
  if (name_.id >= kFirstWindow) return;
  ::madvise(private_data_.data(), private_data_.size(), MADV_DONTNEED);
  if (file_) {
    ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, off_t(memory_.size()));
  } else {
    ::madvise(memory_.data(), memory_.size(), MADV_DONTNEED);
  }
  file_ = {};
}

}  // namespace gasket
