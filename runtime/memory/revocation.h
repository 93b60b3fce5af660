#pragma once

#include <algorithm>
#include <bit>
#include <set>

#include "runtime/control/membership.h"
#include "runtime/memory/segment.h"

namespace gasket {

// Tells peers of a segment's end, and collects the confirmations of their service threads.
class Revocation {
 public:
  Revocation(Channel& channel, const Membership& membership, SegmentName name, std::set<Rank> peers)
      : channel_(channel),
        membership_(membership),
        key_(std::bit_cast<std::uint64_t>(name)),
        silent_(std::move(peers)) {
    ask();
  }
  Revocation(Revocation&& other) noexcept
      : channel_(other.channel_),
        membership_(other.membership_),
        key_(other.key_),
        silent_(std::exchange(other.silent_, {})) {}
  ~Revocation() {
    excuse([](Rank) { return true; });
  }

  // Whether every peer has confirmed or is gone.
  bool is_over() {
    ask();
    return std::ranges::all_of(silent_,
                               [this](Rank peer) { return membership_.state(peer).gone(); });
  }
  bool is_confirmed() const { return silent_.empty(); }

  template <typename Filter>
  void excuse(Filter is_excused) {
    std::erase_if(silent_, [&](Rank peer) {
      if (!is_excused(peer)) return false;
      channel_.stop_asking(peer, Topic::revoke_segment, key_);
      return true;
    });
  }

 private:
  void ask() {
    std::erase_if(silent_,
                  [this](Rank peer) { return channel_.ask(peer, Topic::revoke_segment, key_); });
  }

  Channel& channel_;
  const Membership& membership_;
  const std::uint64_t key_;
  std::set<Rank> silent_;
};

}  // namespace gasket
