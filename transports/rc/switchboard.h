#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <random>

#include "runtime/base/alarm.h"
#include "transports/rc/connector.h"
#include "transports/rc/events.h"
#include "transports/rc/send_lane.h"

namespace gasket::rc {

// Makes and ends the links, one for each lane and peer that is used, and handles the device's
// asynchronous events. Safe from any thread.
//
// Both ends run the same steps over the control channel, so it does not matter who starts, or
// whether both do. An end sends `hello` when it is made, which a `hello` from the peer causes too;
// `ready` when its queue pair is wired; and `goodbye` when it ends, for whatever reason. It sends
// data once it is wired and has the peer's `ready`.
class Switchboard {
 public:
  Switchboard(Device& device, TransportContext& context, Receiver& receiver,
              const MakeConnector& make_connector);

  std::uint32_t inline_limit() const { return inline_limit_; }

  // Null before the lane's first link.
  SendLane* lane(Lane lane) const { return lanes_[lane].load(std::memory_order_acquire); }

  template <typename Visit>
  void for_each_lane(Visit visit) const {
    for (std::uint32_t rest = used_lanes_.load(); rest != 0; rest &= rest - 1) {
      visit(*lane(__builtin_ctz(rest)));
    }
  }

  void request(Lane lane, Rank peer);
  void handle_control(Rank sender, ByteView bytes);
  void reset(Rank peer);

  // Readable when `handle_events` has work, which it returns whether it had.
  int descriptor() const { return events_.get(); }
  bool handle_events();

  // Whether a link waits for the connector's events.
  bool is_wiring() const { return unwired_.load(std::memory_order_relaxed) != 0; }

  // Destroying a queue pair may drop its arrivals, and their buffers with them. So a closed one
  // lingers until the device has finished with it, and `bury` must follow a poll that began after
  // `burial_is_due` and emptied the receiver.
  bool burial_is_due() const { return burial_is_due_.load(std::memory_order_relaxed); }
  void bury();

  std::size_t queue_pairs() const;

 private:
  enum class Step : std::uint32_t { hello, ready, goodbye };

  struct Header {
    Step step;
    Lane lane;
    std::uint64_t sender_id;    // 0 if it could not make its end
    std::uint64_t receiver_id;  // 0 if it has not heard of that end
  };

  struct Link : Wiring {
    Lane lane = 0;
    std::optional<SendQueue> queue;
    bool wanted = false;  // by this rank, not only by the peer
    bool wired = false;
    bool peer_is_ready = false;
    std::optional<Clock::time_point> closed_at;
  };

  Link* find(Rank peer, Lane lane) const;
  SendLane& make_lane(Lane lane);
  Link& make_link(Rank peer, Lane lane);
  Endpoint describe_end(const ibv_qp& pair);
  void send(const Link& link, Step step, ByteView body = {});

  void handle_hello(Rank sender, const Header& header, const Endpoint& remote);
  void handle_goodbye(Link& link, std::string_view failure);
  void connect(Link& link);
  void mark_wired(Link& link);
  void open_if_ready(Link& link);
  void fail_to_connect(Link& link, std::string_view failure);
  void close(Link& link, SendQueue::State state, std::string_view failure = {});

  template <typename Predicate>
  void abandon_if(Predicate matches);
  void handle_device_event(const ibv_async_event& event);
  void lose_all(const std::string& cause_and_cure);

  Device& device_;
  TransportContext& context_;
  Receiver& receiver_;
  Failures failures_;
  StagingPool staging_;
  const std::uint32_t inline_limit_;

  std::array<std::atomic<SendLane*>, kLaneCount> lanes_{};
  std::atomic<std::uint32_t> used_lanes_{0};  // a bit for each
  std::atomic<std::size_t> unwired_{0};
  std::atomic<bool> burial_is_due_{false};

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<SendLane>> owned_lanes_;
  std::map<std::pair<Rank, Lane>, std::unique_ptr<Link>> links_;
  std::map<std::uint64_t, Link*> links_by_id_;
  std::deque<std::unique_ptr<Link>> closed_;  // the oldest first
  std::size_t due_for_burial_ = 0;
  std::uint64_t last_id_ = 0;
  std::minstd_rand packet_numbers_;
  std::unique_ptr<Connector> connector_;
  Alarm burial_alarm_;
  DescriptorSet events_;
};

}  // namespace gasket::rc
