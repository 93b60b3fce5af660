#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "runtime/control/channel.h"
#include "runtime/plugin/bootstrap.h"
#include "runtime/progress/progress.h"

namespace gasket {

// What this rank knows of a peer.
class PeerState {
 public:
  enum Flag : std::uint8_t {
    kLeft = 1,       // after gaspi_proc_term
    kDead = 2,       // ended in any other way, or cut off
    kSuspect = 4,    // the transport has failed; it is not yet known why
    kBroken = 8,     // the transport has failed although the peer lives
    kMissed = 16,    // it was needed after it had left
    kExcluded = 32,  // its messages are dropped; set before it shows as dead
  };

  explicit PeerState(std::uint8_t flags) : flags_(flags) {}

  bool healthy() const { return flags_ == 0; }
  bool has(unsigned flags) const { return (flags_ & flags) != 0; }
  bool gone() const { return has(kLeft | kDead); }
  bool unreachable() const { return has(kLeft | kDead | kBroken); }
  bool corrupt() const { return has(kDead | kBroken | kMissed); }

 private:
  std::uint8_t flags_;
};

// The failure detector. Deaths come from the launcher, from closed sockets and from silent hosts.
// Each rank watches the next one in a ring, and news spreads along distances of 2^k, so all learn
// it in O(log N) steps and no rank is special. A rank that is taken for dead but still runs is told
// so by the first of them that it reaches.
class Membership {
 public:
  struct Hooks {
    std::function<void()> take_last_messages;  // before a peer counts as gone
    std::function<void(Rank)> exclude;         // from this rank's memory, before it counts as dead
    std::function<void(Rank)> disconnect;      // once it is unreachable
    std::function<void(Rank)> reconnect;       // once its link is repaired
  };

  Membership(const Job& job, Bootstrap& bootstrap, EventLoop& events, Progress& progress,
             Channel& channel);

  void set_hooks(Hooks hooks) { hooks_ = std::move(hooks); }

  // Once every rank listens.
  void start();

  PeerState state(Rank peer) const { return PeerState(flags_[peer].load()); }

  const std::atomic<std::uint8_t>& flags_of(Rank peer) const { return flags_[peer]; }

  // How often the link to `peer` has broken, modulo 256. A repair may come before anybody has
  // looked.
  std::uint8_t breaks(Rank peer) const { return breaks_[peer]; }

  // Changes with every piece of bad news; 0 while there has been none.
  std::uint32_t epoch() const { return epoch_.load(); }

  // For an operation that fails because `peer` is unreachable.
  Status miss(Rank peer);

  // The transport to `peer` has failed. `reason` is for the log, and empty if the caller has none.
  void suspect(Rank peer, std::string_view reason);

  // Settles every suspicion, and lets both ends use each broken link again.
  Status repair_links(const Deadline& deadline);

  // Tells every rank that a group's collectives can no longer finish.
  void abandon_group(std::uint64_t key);
  bool is_abandoned(std::uint64_t key);

  // These differ for a peer that has left: there is nothing to connect, but a ping fails.
  Status connect(Rank peer, const Deadline& deadline);
  Status ping(Rank peer, const Deadline& deadline);
  Status kill(Rank victim, const Deadline& deadline);

  // The program has read the state vector.
  void note_states_read();

 private:
  struct LinkHistory {
    std::uint32_t generation = 0;  // of repairs, so that late news of an old break is ignored
    bool reported = false;
    std::string reason;
  };

  void set(Rank peer, std::uint8_t flag);
  std::vector<Rank> gossip_targets() const;
  void gossip(Topic topic, ByteView news);
  void watch_next();
  void on_loss(Rank peer, Loss loss);
  void on_deaths(std::vector<Rank> ranks);
  void on_gone(Rank peer, PeerState::Flag how);
  void mark_gone(Rank peer, PeerState::Flag how);
  void drop_out();
  void on_expulsion(Rank peer);
  void take_launcher_news();
  void report_break(Rank peer);
  void on_link_broken(Rank peer, std::uint32_t generation);
  void on_link_repaired(Rank peer, std::uint32_t generation);
  void on_kill_request();

  const Job& job_;
  Bootstrap& bootstrap_;
  EventLoop& events_;
  Progress& progress_;
  Channel& channel_;
  Hooks hooks_;
  std::vector<std::atomic<std::uint8_t>> flags_;
  std::vector<std::atomic<std::uint8_t>> breaks_;
  std::atomic<std::uint32_t> epoch_{0};
  std::atomic<bool> unread_death_{false};

  std::mutex mutex_;
  std::set<std::uint64_t> abandoned_groups_;
  std::set<Rank> victims_;

  // The service thread's.
  std::optional<EventLoop::Watch> launcher_watch_;
  std::map<Rank, LinkHistory> links_;
};

}  // namespace gasket
