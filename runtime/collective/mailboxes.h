#pragma once

#include <cstring>
#include <vector>

#include "runtime/collective/team.h"
#include "runtime/memory/directory.h"
#include "runtime/queue/messenger.h"

namespace gasket {

// A group's window, as mailboxes that the partners of its plan fill by notified writes. A mailbox's
// notification is its own first word, so that a short payload shares its cache line.
class Mailboxes {
 public:
  // One set of mailboxes, with one for each slot of the plan.
  using Bank = std::uint32_t;
  static constexpr Bank kBarrierBank = 0;
  // Each reduction alternates between two banks, since a partner may be one reduction ahead.
  static constexpr Bank kReductionBanks = 1;
  static constexpr Bank kShortReductionBanks = 3;

  // Longer payloads lie apart from their mailbox, and only kReductionBanks have room for them.
  static constexpr std::size_t kMaxInlinePayload = 2048;

  struct Link {
    Rank peer;
    std::uint32_t slot;
    SegmentName window;
    bool maps_memory;
  };
  struct Step {
    std::vector<Link> targets;
    std::vector<Link> sources;
    std::size_t own_position;
    bool replaces;
  };

  static std::size_t window_size(std::size_t max_payload);

  Mailboxes(const Routes& routes, Channel& channel, Directory& directory, Messenger& messenger,
            std::size_t max_payload)
      : routes_(routes),
        channel_(channel),
        directory_(directory),
        messenger_(messenger),
        long_stride_(round_up(max_payload, kCacheSeparation)) {}

  // `windows` has each member's, in the order of the team.
  void open(const Team& team, const Segment& window, const std::vector<SegmentName>& windows);

  // Starts attaching all partners together, at the first collective.
  void prepare() {
    if (!prepared_.load(std::memory_order_relaxed)) attach_partners();
  }

  const std::vector<Step>& steps() const { return steps_; }

  // False while the partner's window is being attached. `stamp` must not be 0.
  bool send(const Link& link, Bank bank, ByteView payload, std::uint32_t stamp) const {
    const std::size_t at = payload_offset(bank, link.slot, payload.size());
    const Notice notice{std::uint32_t(offset(bank, link.slot) / sizeof(Notification)), stamp};
    if (link.maps_memory) [[likely]] {
      const ReadSection section;
      const auto [attachment, gone] = directory_.resolve(link.peer, link.window);
      if (attachment == nullptr) [[unlikely]]
        return gone;
      if (attachment->data != nullptr) [[likely]] {
        copy(attachment->data + at, payload);
        attachment->notifications[notice.id].store(stamp, std::memory_order_release);
        return true;
      }
    }
    messenger_.write(link.peer, link.window, at, payload, notice);
    return true;
  }

  std::uint32_t stamp(const Link& link, Bank bank) const {
    return reinterpret_cast<const Notification*>(window_ + offset(bank, link.slot))
        ->load(std::memory_order_acquire);
  }
  std::byte* payload(const Link& link, Bank bank, std::size_t size) const {
    return window_ + payload_offset(bank, link.slot, size);
  }

  // A partner whose message has not left this process yet. A collective waits for that, so that the
  // others can finish even if this process ends right after.
  std::optional<Rank> unsent() const {
    for (const Rank peer : message_partners_) {
      if (!messenger_.has_sent_all(peer)) return peer;
    }
    return std::nullopt;
  }

  static void copy(std::byte* to, ByteView from) {
    if (from.size() == 8) {
      std::memcpy(to, from.data(), 8);
    } else if (!from.empty()) {
      std::memcpy(to, from.data(), from.size());
    }
  }

 private:
  static constexpr Bank kBanks = 5;
  static constexpr std::size_t kLine = 64;
  static constexpr std::size_t kStride = round_up(kLine + kMaxInlinePayload, kCacheSeparation);
  static constexpr std::size_t kLongPayloads = kBanks * kPlanSlots * kStride;

  static std::size_t offset(Bank bank, std::uint32_t slot) {
    return (bank * kPlanSlots + slot) * kStride;
  }

  // Aligned for any type that the payload could be an array of, up to a cache line.
  std::size_t payload_offset(Bank bank, std::uint32_t slot, std::size_t size) const {
    if (size > kMaxInlinePayload) {
      return kLongPayloads + ((bank - kReductionBanks) * kPlanSlots + slot) * long_stride_;
    }
    return offset(bank, slot) + (size <= kLine / 2 ? kLine / 2 : kLine);
  }

  void attach_partners();

  const Routes& routes_;
  Channel& channel_;
  Directory& directory_;
  Messenger& messenger_;
  const std::size_t long_stride_;
  std::byte* window_ = nullptr;
  std::atomic<bool> prepared_{false};
  std::vector<Step> steps_;
  std::vector<Rank> message_partners_;
};

}  // namespace gasket
