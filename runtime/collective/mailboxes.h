#pragma once

#include <mutex>
#include <vector>

#include "runtime/collective/team.h"
#include "runtime/memory/copy.h"
#include "runtime/memory/directory.h"
#include "runtime/queue/messenger.h"

namespace gasket {

// A group's window, as mailboxes that the partners of its plan fill by notified writes. A mailbox's
// notification is its own first word, so that a short payload shares its cache line.
class Mailboxes {
 public:
  // One set of mailboxes, with one for each slot of the plan.
  using Bank = std::uint32_t;
  // Each reduction alternates between two banks, since a partner may be one reduction ahead.
  static constexpr Bank kReductionBanks = 0;
  static constexpr Bank kShortReductionBanks = 2;
  static constexpr Bank kBarrierBank = 4;

  // Longer payloads lie apart from their mailbox, and only kReductionBanks have room for them.
  static constexpr std::size_t kMaxInlinePayload = 2048;

  struct Link {
    Rank peer;
    std::uint32_t slot;
    SegmentName window;  // the peer's
    // Two members that map each other and only swap values both use the lower one's window. Their
    // stamps then share a line, so that one cache miss both sends and receives.
    bool paired;
    std::byte* memory;       // the window that holds the mailbox; null if it is reached by message
    bool by_device = false;  // a barrier's stamp, which the peer's CPU then need not handle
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
        long_stride_(long_stride(max_payload)) {}

  // `windows` has each member's, in the order of the team.
  void open(const Team& team, const Segment& window, const std::vector<SegmentName>& windows);

  // A partner whose window is not mapped yet. The first call starts attaching them all.
  std::optional<Rank> unattached() {
    return attached_.load(std::memory_order_acquire) ? std::nullopt : attach_partners();
  }

  // The rest is for when all are attached.

  std::vector<Step>& steps() { return steps_; }

  // `stamp` must not be 0. `checksum` is that of the sender's call.
  void send(const Link& link, Bank bank, std::uint32_t checksum, ByteView payload,
            std::uint32_t stamp) const {
    const Place place = locate(link, bank, payload.size());
    if (link.memory == nullptr)
      return send_message(link, place, checksum, payload, place.notice(stamp));
    copy_bytes(link.memory + place.payload, payload.data(), payload.size());
    // Only now, or the partner's polling would take the stamp's cache line back meanwhile.
    std::memcpy(link.memory + place.checksum(), &checksum, sizeof checksum);
    place.notice(stamp).store_in(reinterpret_cast<Notification*>(link.memory));
  }

  // False if it must be sent again. A link that has taken a message keeps to messages, since the
  // device could overtake one. A device may show half of a stamp.
  [[gnu::always_inline]] bool send_barrier_stamp(Link& link, std::uint32_t stamp) const {
    const Place place = locate(link, kBarrierBank, 0);
    if (link.by_device) {
      const Inlined outcome =
          messenger_.write_inline(link.peer, link.window, place.stamp, bytes_of(stamp));
      if (outcome != Inlined::never) return outcome == Inlined::posted;
      link.by_device = false;
    }
    if (link.memory == nullptr) {
      messenger_.write(link.peer, link.window, place.payload, {}, place.notice(stamp));
    } else {
      place.notice(stamp).store_in(reinterpret_cast<Notification*>(link.memory));
    }
    return true;
  }

  struct Mail {
    // Once the stamp has come. A sender with another size may have left an old one here.
    std::uint32_t checksum() const {
      std::uint32_t value;
      std::memcpy(&value, checksum_bytes, sizeof value);
      return value;
    }

    std::uint32_t stamp;
    std::byte* payload;
    const std::byte* checksum_bytes;
  };
  Mail look(const Link& link, Bank bank, std::size_t size) const {
    const Place place = locate(link, bank, size);
    const auto* stamp = reinterpret_cast<Notification*>(link.memory + place.stamp);
    return {remote_order::acquired(stamp->load(std::memory_order_acquire)),
            link.memory + place.payload, link.memory + place.checksum()};
  }

  // A partner whose message has not left this process yet. A collective waits for that, so that the
  // others can finish even if this process ends right after.
  std::optional<Rank> unsent() const {
    for (const Rank peer : message_partners_) {
      if (!messenger_.has_sent_all(peer)) return peer;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t kLine = 64;
  static constexpr std::size_t kStride = round_up(kLine + kMaxInlinePayload, kCacheSeparation);
  // In the window: the barrier's stamps, the reductions' mailboxes, paired lines and long payloads.
  static_assert(kPlanSlots * kCacheSeparation <= kWindowHead);
  static constexpr std::size_t kPairedLines = kWindowHead + kBarrierBank * kPlanSlots * kStride;
  static constexpr std::size_t kLongPayloads =
      kPairedLines + (kBarrierBank / 2 + 1) * kPlanSlots * kCacheSeparation;

  static std::size_t long_stride(std::size_t max_payload) {
    return round_up(max_payload, kCacheSeparation);
  }

  struct Place {
    // In the stamp's cache line, and next to a short payload, so that one write carries both.
    std::size_t checksum() const {
      return std::min(payload, stamp + kLine) - sizeof(std::uint32_t);
    }
    Notice notice(std::uint32_t value) const {
      return {std::uint32_t(stamp / sizeof(Notification)), value};
    }

    std::size_t stamp;
    std::size_t payload;  // aligned for any type that it could be an array of, up to a cache line
  };
  Place locate(const Link& link, Bank bank, std::size_t size) const {
    if (link.paired && size <= 8) {
      const std::size_t line =
          kPairedLines + (bank / 2 * kPlanSlots + link.slot / 2) * kCacheSeparation;
      const std::size_t cell = line + link.slot % 2 * 32 + bank % 2 * 16;
      return {cell, cell + 8};
    }
    if (bank == kBarrierBank) return {link.slot * kCacheSeparation, link.slot * kCacheSeparation};
    const std::size_t index = bank * kPlanSlots + link.slot;
    const std::size_t stamp = kWindowHead + index * kStride;
    if (size > kMaxInlinePayload) return {stamp, kLongPayloads + index * long_stride_};
    return {stamp, stamp + (size <= kLine / 2 ? kLine / 2 : kLine)};
  }

  void send_message(const Link& link, const Place& place, std::uint32_t checksum, ByteView payload,
                    Notice notice) const;
  std::optional<Rank> attach_partners();

  const Routes& routes_;
  Channel& channel_;
  Directory& directory_;
  Messenger& messenger_;
  const std::size_t long_stride_;
  std::vector<Step> steps_;
  std::vector<Rank> message_partners_;

  std::atomic<bool> attached_{false};
  std::mutex attaching_;
  // A partner may delete its window, or end, while this member has yet to read it.
  std::vector<std::shared_ptr<const Attachment>> held_windows_;
};

}  // namespace gasket
