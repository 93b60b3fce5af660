#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/base/mapping.h"
#include "runtime/route/routes.h"

namespace gasket {

// Ids below kFirstWindow are the program's. The rest name the windows of groups, through which
// collectives communicate.
using SegmentId = std::uint32_t;
inline constexpr SegmentId kFirstWindow = 256;
inline constexpr SegmentId kSegmentIds = 512;

// The start of a window is all of it that devices may write to.
inline constexpr std::size_t kWindowHead = 12288;

// One life of an id. Serials count up on each rank from 1, so a reused id never meets stale state.
struct SegmentName {
  SegmentId id;
  std::uint32_t serial;

  bool operator==(const SegmentName&) const = default;
};

// All that a peer needs to know of a segment before it first uses it.
struct SegmentDescriptor {
  SegmentName name;
  std::uint64_t size : 61;
  std::uint64_t misalignment : 3;  // of its first byte, from a multiple of 8
};

using Notification = std::atomic<std::uint32_t>;

// Where the guard page lies that follows a segment's data, unless that is bound.
inline std::size_t guard_offset(std::size_t size) { return round_up(size, page_size()); }

// A segment of this rank: its bytes, its notifications, and their registrations.
class Segment {
 public:
  struct Shape {
    enum class Kind {
      untouched,  // the library's memory, placed by the first touch
      populated,  // the library's memory, touched now
      bound,      // the program's memory, at `address`
      window,     // sparse; each word is also a notification
    };

    Kind kind;
    std::size_t size;
    void* address = nullptr;
  };

  // Throws Error.
  Segment(SegmentName name, const Shape& shape, std::uint32_t notification_count,
          const Routes& routes);

  SegmentName name() const { return name_; }
  SegmentDescriptor descriptor() const;
  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  Notification* notifications() const { return notifications_; }
  std::size_t notification_count() const { return notification_count_; }
  // Whether the data lies apart from the library's shared memory, so that no peer can map it.
  bool is_bound() const { return data_ != memory_.data(); }

  // The library's memory, for same-host peers: the data unless it is bound, and the notifications.
  const LocalMemory* shared_registration() const { return shared_.get(); }
  std::size_t notification_offset() const;

  // The data, for the operations of a transport. May be null.
  [[gnu::always_inline]] const LocalMemory* registration(const Route& route) const {
    if (route.transport == network_transport_) return network_.get();
    return is_bound() ? bound_.get() : shared_.get();
  }

  // Ends the registrations. The memory stays mapped.
  void withdraw();

  // Frees the pages even if a peer still maps them.
  void discard_pages();

 private:
  void allocate(const Shape& shape, bool has_neighbours);

  SegmentName name_;
  std::byte* data_ = nullptr;
  std::size_t size_;
  Notification* notifications_ = nullptr;
  std::size_t notification_count_;
  const Transport* network_transport_;

  FileDescriptor file_;
  Mapping memory_;        // the data, a guard page and the notifications, or only the last
  Mapping private_data_;  // with its guard page, where it is larger than a file may be
  std::unique_ptr<LocalMemory> shared_;
  std::unique_ptr<LocalMemory> bound_;
  std::unique_ptr<LocalMemory> network_;
};

}  // namespace gasket
